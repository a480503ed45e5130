// Each kind of constraint.
// ALLOCATORS: basic pbqp ion
// TARGET: x86_64
// OUT: 14 2 7 10 3412 copied 0
// OUT: 2 32 204 1 -1 4
// OUT: 0 1 1 0
// OUT: 2.5 2 6 3f800000
// OUT: 3280 100
#include <stdio.h>
#include <string.h>

typedef int ints __attribute__((vector_size(16)));
static volatile long one = 1;
static int counter = 5;

static void general(void) {
  unsigned long quotient, remainder, early, named;
  __asm__("divq %4" : "=a"(quotient), "=d"(remainder) : "0"(100 * one), "1"(0L), "rm"(7 * one));
  __asm__("movq %1, %0; addq %2, %0" : "=&r"(early) : "r"(3 * one), "r"(4 * one));
  register long tenth __asm__("r10") = 9 * one;
  __asm__("leaq 1(%%r10), %0" : "=b"(named) : "r"(tenth) : "r12");
  unsigned short swapped = 0x1234 * one;
  __asm__("xchgb %b0, %h0" : "+Q"(swapped));
  char text[8] = "", *to = text;
  const char *from = "copied";
  long count = 7 * one;
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
  printf("%lu %lu %lu %lu %x %s %ld\n", quotient, remainder, early, named, swapped, text, count);
}

static void memory_and_numbers(void) {
  int local = 2, result, pair[2] = {3, 4};
  long address;
  __asm__("addl %2, %0; shll %3, %1" : "+m"(counter), "+m"(local) : "K"(-3), "I"(4));
  __asm__("movzbl %1, %0; addl %2, %0" : "=r"(result) : "m"(pair[one]), "N"(200));
  __asm__("leaq %a1, %0" : "=r"(address) : "r"(pair + 1));
  // The input is wider than the output whose place it shares.
  __asm__("" : "=g"(pair[0]) : "0"(-one));
  printf("%d %d %d %d %d %d\n", counter, local, result, address == (long)&pair[1], pair[0], pair[1]);
}

static void flags(void) {
  unsigned long sum = -one;
  _Bool carry;
  int is_zero, is_positive;
  __asm__("addq %4, %0" : "+r"(sum), "=@ccc"(carry), "=@ccz"(is_zero), "=@ccnle"(is_positive) : "er"(1));
  printf("%lu %d %d %d\n", sum, carry, is_zero, is_positive);
}

static void vectors(void) {
  double root;
  ints doubled = {1, 2, 3, one};
  int bits;
  __asm__("sqrtsd %1, %0" : "=x"(root) : "x"(6.25 * one));
  __asm__("paddd %0, %0" : "+Yz"(doubled));
  __asm__("movl %1, %0" : "=r"(bits) : "r"(1.0f * one));
  printf("%g %d %d %x\n", root, doubled[0], doubled[2], bits);
}

static void x87(void) {
  long double total = 0, kept = 100 * one;
  for (int round = 0; round < 10; round++) {
    long double scaled, sine, cosine, sum, copy;
    double small = 4 * one;
    int stored;
    __asm__("fscale" : "=t"(scaled) : "0"(3.0L * one), "u"(2.0L * one));
    __asm__("fsincos" : "=t"(cosine), "=u"(sine) : "0"(0.0L * one));
    __asm__("faddp" : "=t"(sum) : "0"(scaled), "u"(kept) : "st(1)");
    __asm__("fadd %2, %0" : "=&t"(copy) : "0"(kept), "f"(sum));
    __asm__("fsqrt" : "+t"(small));
    __asm__("fistpl %0" : "=m"(stored) : "t"(kept) : "st");
    total += scaled + 2 * cosine + 3 * sine + copy + small + stored;
  }
  printf("%Lg %Lg\n", total, kept);
}

int main(void) { general(), memory_and_numbers(), flags(), vectors(), x87(); }
