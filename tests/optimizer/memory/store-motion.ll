; RUN: -passes=mldst-motion

; CHECK-LABEL: @joined(
; CHECK-NOT: store
; CHECK: [[VALUE:%.*]] = phi i32 [ 1, %then ], [ 2, %else ]
; CHECK-NEXT: %a = getelementptr i32, ptr %p, i64 %i
; CHECK-NEXT: store i32 [[VALUE]], ptr %a, align 2
define void @joined(i1 %c, ptr %p, i64 %i) {
  br i1 %c, label %then, label %else
then:
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %a, align 4
  br label %join
else:
  %b = getelementptr i32, ptr %p, i64 %i
  store i32 2, ptr %b, align 2
  br label %join
join:
  ret void
}

; CHECK-LABEL: @read_meanwhile(
; CHECK: store i32 1
; CHECK: store i32 2
define void @read_meanwhile(i1 %c, ptr %p, ptr %q) {
  br i1 %c, label %then, label %else
then:
  store i32 1, ptr %p
  %x = load i32, ptr %q
  br label %join
else:
  store i32 2, ptr %p
  br label %join
join:
  ret void
}
