; RUN: -enable-pass=early-tailduplication -filetype=null -print-after=early-tailduplication
; RUN: -enable-pass=early-tailduplication -filetype=null -print-after=early-tailduplication -mtriple=aarch64
; The compare is copied, and the value that it tested is joined again where it is used.
; CHECK-LABEL: copied
; CHECK: {{CMP_(R64_I|IMM_X)}} {{.*}}77
; CHECK: {{CMP_(R64_I|IMM_X)}} {{.*}}77
; CHECK: PHI
; CHECK-LABEL: loop_header
; CHECK: {{CMP_(R64_I|IMM_X)}} {{.*}}77
; CHECK-NOT: {{CMP_(R64_I|IMM_X)}} {{.*}}77
; CHECK-LABEL: with_call
; CHECK: {{CMP_(R64_I|IMM_X)}} {{.*}}77
; CHECK-NOT: {{CMP_(R64_I|IMM_X)}} {{.*}}77

; RUN: -enable-pass=early-tailduplication -filetype=null -stats
; CHECK: 1 early-tailduplication

; RUN: -filetype=null -stats
; RUN: -enable-pass=early-tailduplication -disable-early-taildup -filetype=null -stats
; CHECK-NOT: early-tailduplication

declare i64 @next(i64)

define i64 @copied(i1 %which) {
  br i1 %which, label %left, label %right
left:
  %a = call i64 @next(i64 1)
  br label %join
right:
  %b = call i64 @next(i64 2)
  br label %join
join:
  %value = phi i64 [ %a, %left ], [ %b, %right ]
  %is_special = icmp eq i64 %value, 77
  br i1 %is_special, label %special, label %usual
special:
  ret i64 0
usual:
  %result = call i64 @next(i64 %value)
  ret i64 %result
}

define void @loop_header(i64 %start) {
entry:
  br label %header
header:
  %value = phi i64 [ %start, %entry ], [ %following, %body ]
  %is_last = icmp eq i64 %value, 77
  br i1 %is_last, label %done, label %body
body:
  %following = call i64 @next(i64 %value)
  br label %header
done:
  ret void
}

define i64 @with_call(i1 %which) {
  br i1 %which, label %left, label %right
left:
  %a = call i64 @next(i64 1)
  br label %join
right:
  %b = call i64 @next(i64 2)
  br label %join
join:
  %value = phi i64 [ %a, %left ], [ %b, %right ]
  %result = call i64 @next(i64 %value)
  %is_special = icmp eq i64 %result, 77
  br i1 %is_special, label %special, label %usual
special:
  ret i64 0
usual:
  ret i64 %result
}
