; An absolute symbol does not move with the program, and need not be within reach of it.
; SETUP: llc-rs -relocation-model=pic -filetype=obj %s -o main.o
; SETUP: echo '.globl number; .set number, 0x2a00000000; .section .note.GNU-stack,""' | cc -c -x assembler - -o number.o
; RUN: cc main.o number.o -o main && ./main
; EXIT: 42

@number = external dso_local global i8, !absolute_symbol !0

define i32 @main() {
  %whole = ptrtoint ptr @number to i64
  %high = lshr i64 %whole, 32
  %status = trunc i64 %high to i32
  ret i32 %status
}

!0 = !{i64 -1, i64 -1}
