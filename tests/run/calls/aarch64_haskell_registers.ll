; Each size of float has registers of its own, which are those that the compiler's run-time system uses.
; TARGET: aarch64
; EXIT: 31
module asm ".globl sum; sum: fcvtzs x0, s8; fcvtzs x1, s9; fcvtzs x2, d12; add x0, x0, x1; add x0, x0, x2"
module asm "add x0, x0, x19; add x0, x0, x20; b exit"
declare hidden ghccc void @sum(i64, float, double, float, i64)

define i32 @main() {
  call ghccc void @sum(i64 1, float 2.0, double 4.0, float 8.0, i64 16)
  unreachable
}
