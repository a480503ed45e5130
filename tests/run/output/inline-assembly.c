// Labels, sections and macros of inline and module assembly, among compiled code.
// TARGET: x86_64
// OUT: 55 15 3 4 9 77
#include <stdio.h>

__asm__(".macro triple register\n lea (\\register,\\register,2), \\register\n .endm\n"
        ".set BASE, 3 * 25\n"
        ".pushsection .text.outside,\"ax\",@progbits\n .type outside,@function\n"
        "outside: .cfi_startproc; lea BASE(%rdi), %eax; ret; .cfi_endproc\n .size outside, . - outside\n .popsection");
int outside(int);
extern int __start_marks[], __stop_marks[];

static inline int sum_to(int count) {
  int sum = 0;
  __asm__("1: add %1, %0; dec %1; jz 2f; .fill 200, 1, 0x90; jmp 1b; 2:" : "+r"(sum), "+r"(count));
  return sum;
}

#define MARK(number) __asm__ volatile(".Lmark%=: .pushsection marks,\"a\"; .long %c0; .popsection" ::"i"(number))

int main(void) {
  long five = 5, nine = 8;
  __asm__("triple %0" : "+r"(five));
  __asm__("jmp 3f; .subsection 1; 3: {incq %0|inc %0}; jmp 4f; .previous; 4:" : "+r"(nine));
  MARK(3);
  MARK(4);
  __asm__ goto("jmp %l0" :::: taken);
  return 1;
taken:
  printf("%d %ld %d %d %ld %d\n", sum_to(10), five, __start_marks[0], __stop_marks[-1], nine, outside(2));
}
