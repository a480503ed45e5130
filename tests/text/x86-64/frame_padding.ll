; With a frame pointer, the padding of a frame lies below its slots.
; RUN: -O0 -frame-pointer=all
; CHECK: subq $16, %rsp
; CHECK: leaq -4(%rbp), %r
declare void @take(ptr)

define void @one_word() {
  %word = alloca i32
  call void @take(ptr %word)
  ret void
}
