; A sled may come to do whatever a call does, so IPRA promises nothing for its function.
; RUN: -enable-ipra -filetype=null -stats
; CHECK: 1 reg-usage-propagation

; Listed code stays where its section says that it is.
; RUN: -enable-machine-outliner
; RUN: -enable-machine-outliner -mtriple=aarch64
; CHECK-LABEL: first:
; CHECK-NOT: OUTLINED

; RUN: sed 's/, !pcsections !0//' %s | llc-rs -mtriple=x86_64 -enable-machine-outliner
; CHECK: OUTLINED

define internal void @traced() "function-instrument"="xray-always" {
  ret void
}

define internal void @plain() {
  ret void
}

define void @caller() {
  call void @traced()
  call void @plain()
  ret void
}

define void @first(ptr %p, ptr %q, ptr %r, ptr %t) minsize nounwind {
  store i32 100001, ptr %p, !pcsections !0
  store i32 200002, ptr %q
  store i32 300003, ptr %r
  store i32 400004, ptr %t
  ret void
}

define void @second(ptr %p, ptr %q, ptr %r, ptr %t) minsize nounwind {
  store i32 100001, ptr %p, !pcsections !0
  store i32 200002, ptr %q
  store i32 300003, ptr %r
  store i32 400004, ptr %t
  ret void
}

!0 = !{!"listed"}
