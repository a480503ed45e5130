// Inline assembly that needs every free register, with early results, clobbers and a branch.
// ALLOCATORS: basic pbqp ion
// TARGET: x86_64
// OUT: 36 30 99 201
#include <stdio.h>

static volatile long source = 1;

int main(void) {
  long a = source, b = a + source, c = b + source, d = c + source, e = d + source, f = e + source, g = f + source;
  long h = g + source, i = h + source, j = i + source, k = j + source, kept = source * 99, first, second;
  __asm__("mov %2, %0; mov %3, %1; add %4, %0; add %5, %1; add %6, %0; add %7, %1; add %8, %0; add %9, %1\n"
          "add %10, %0; add %11, %1; add %12, %0; xor %%eax, %%eax"
          : "=&r"(first), "=&r"(second)
          : "r"(a), "r"(b), "r"(c), "r"(d), "r"(e), "r"(f), "r"(g), "r"(h), "r"(i), "r"(j), "r"(k)
          : "rax", "cc");
  __asm__ goto("xor %%ebx, %%ebx; xor %%ecx, %%ecx; xor %%edx, %%edx; xor %%esi, %%esi; test %0, %0; jnz %l1"
               : : "r"(first) : "rbx", "rcx", "rdx", "rsi", "cc" : taken);
  kept = printf("not taken\n");
taken:
  printf("%ld %ld %ld %ld\n", first, second, kept, a * b + c * d + e * f + g * h + i * j + k);
}
