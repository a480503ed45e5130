; Choices, chains of compares, and branches that need no flags.
; RUN: -mtriple=aarch64 -O3

; CHECK-LABEL: stepped:
; CHECK: cmp w0, w1
; CHECK-NEXT: csinc w0, w0, w2, lt
define i32 @stepped(i32 %a, i32 %b, i32 %c) {
  %t = icmp slt i32 %a, %b
  %n = add i32 %c, 1
  %r = select i1 %t, i32 %a, i32 %n
  ret i32 %r
}

; CHECK-LABEL: chained:
; CHECK: cmp w0, #3
; CHECK-NEXT: ccmp x1, #9, #0, eq
; CHECK-NEXT: csel w0, w2, wzr, hi
define i32 @chained(i32 %a, i64 %b, i32 %c) {
  %t = icmp eq i32 %a, 3
  %u = icmp ugt i64 %b, 9
  %both = and i1 %t, %u
  %r = select i1 %both, i32 %c, i32 0
  ret i32 %r
}

; CHECK-LABEL: tested:
; CHECK: {{tbn?z}} x0, #40,
; CHECK: {{cbn?z}} x1,
; CHECK: strb wzr, [x1]
define void @tested(i64 %a, ptr %p) {
  %bit = and i64 %a, u0x10000000000
  %t = icmp eq i64 %bit, 0
  br i1 %t, label %exit, label %next
next:
  %u = icmp eq ptr %p, null
  br i1 %u, label %exit, label %write
write:
  store i8 0, ptr %p
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: difference:
; CHECK-NOT: cmp
; CHECK: subs
; CHECK-NEXT: csel
define i32 @difference(i32 %a, i32 %b) {
  %t = icmp ugt i32 %a, %b
  %d = sub i32 %a, %b
  %r = select i1 %t, i32 %d, i32 0
  ret i32 %r
}

; CHECK-LABEL: checked:
; CHECK: adds
; CHECK-NEXT: {{b.v[sc]}}
define i64 @checked(i64 %a, i64 %b) {
  %pair = call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %a, i64 %b)
  %over = extractvalue { i64, i1 } %pair, 1
  br i1 %over, label %fail, label %exit
fail:
  call void @llvm.trap()
  unreachable
exit:
  %r = extractvalue { i64, i1 } %pair, 0
  ret i64 %r
}
