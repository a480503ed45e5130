; The hook runs before the prologue, so the word above its return address is that of its caller's.
; TARGET: x86_64
; EXIT: 1
module asm ".globl __fentry__; __fentry__: movq 8(%rsp), %r11; movq %r11, seen(%rip); ret"
@seen = dso_local global ptr null

define i32 @main() "fentry-call"="true" "frame-pointer"="all" {
  %seen = load volatile ptr, ptr @seen
  %real = call ptr @llvm.returnaddress(i32 0)
  %same = icmp eq ptr %seen, %real
  %status = zext i1 %same to i32
  ret i32 %status
}
