; A byval argument of a musttail call is read while its unsafe frame still stands. The helper's memcpy overwrites what
; lies below the top of the unsafe stack, as a signal handler may at any time.
; OUT: 7 9, top 0

declare void @change(ptr)
declare void @print(ptr)

define internal void @receive(ptr byval([40 x i64]) %words) noinline {
  call void @print(ptr %words)
  ret void
}

define internal void @forward(ptr byval([40 x i64]) %words) safestack noinline {
  call void @change(ptr %words)
  musttail call void @receive(ptr byval([40 x i64]) %words)
  ret void
}

define void @start(ptr %words) {
  call void @forward(ptr byval([40 x i64]) %words)
  ret void
}
