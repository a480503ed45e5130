// Assembly that jumps to labels, with outputs that are valid on every way out.
// ALLOCATORS: basic pbqp ion
// TARGET: x86_64
// OUT: 0 1 | 12 -2 200 | 15 | 6.5
#include <stdio.h>

#define SEPARATE __attribute__((noinline))

SEPARATE int is_odd(int value) {
  __asm__ goto("testl $1, %0; jnz %l1" : : "r"(value) : : odd);
  return 0;
odd:
  return 1;
}

SEPARATE int classify(int value) {
  int doubled;
  __asm__ goto("leal (%q1,%q1), %0; testl %1, %1; js %l[negative]; cmpl $99, %1; jg %l[large]"
               : "=&a"(doubled) : "r"(value) : : negative, large);
  return doubled + 10;
negative:
  return doubled;
large:
  return value + doubled / 2;
}

SEPARATE int triangle(int count) {
  int sum = 0;
again:
  __asm__ goto("addl %1, %0; decl %1; jnz %l[again]" : "+r"(sum), "+r"(count) : : : again);
  return sum;
}

SEPARATE long double carried(long double value, int is_taken) {
  long double half = value / 2;
  __asm__ goto("testl %0, %0; jnz %l1" : : "r"(is_taken) : : taken);
  return value;
taken:
  return half;
}

int main(int one, char **arguments) {
  printf("%d %d | %d %d %d | ", is_odd(2 * one), is_odd(one), classify(one), classify(-one), classify(100 * one));
  printf("%d | %Lg\n", triangle(5 * one), carried(5 * one, 0) + carried(3 * one, one));
}
