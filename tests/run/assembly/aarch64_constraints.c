// Each kind of constraint and modifier, against what the instructions compute.
// TARGET: aarch64
// OUT: 4103 240 7 3.5 12 1 0 9 8 77 3 2
#include <stdio.h>

long global = 77;

static int jumps(int value) {
  int doubled;
  __asm__ goto("lsl %w0, %w1, #1\n cbz %w1, %l[zero]" : "=&r"(doubled) : "r"(value) : : zero);
  return doubled + 1;
zero:
  return doubled + 2;
}

int main(int count, char **arguments) {
  long sum, masked, first = 8, second = 9, loaded, swapped;
  int chosen, is_equal, is_lower;
  double real;
  __asm__("add %0, %1, %2" : "=r"(sum) : "r"(count + 6L), "I"(4096));
  __asm__("and %0, %1, %2" : "=r"(masked) : "r"(-1L * count), "rL"(0xf0));
  __asm__("add %w0, %w1, %w2" : "=r"(chosen) : "rI"(count + 6), "rZ"(0));
  __asm__("fadd %d0, %d1, %d2" : "=w"(real) : "w"(count + 0.5), "x"(2.0));
  register long fixed __asm__("x19") = 11;
  __asm__("add %0, %0, #1" : "+r"(fixed) : : "x20", "v8", "lr");
  long twelve = fixed;
  __asm__("cmp %w2, #1" : "=@cceq"(is_equal), "=@cclo"(is_lower) : "r"(count));
  __asm__("ldar %0, %1\n ldar x9, %2\n stlr x9, %1\n stlr %0, %2" : "=&r"(swapped), "+Q"(first), "+Q"(second) : : "x9");
  __asm__("adrp %0, %1\n ldr %0, [%0, :lo12:%1]" : "=r"(loaded) : "S"(&global));
  printf("%ld %ld %d %g %ld %d %d %ld %ld %ld %d %d\n", sum, masked, chosen, real, twelve, is_equal, is_lower, first, second,
         loaded, jumps(count), jumps(count - 1));
}
