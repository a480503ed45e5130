; What codegenprepare and the selector between them bring to its users in other blocks.

; RUN: -O3
; CHECK-LABEL: across_blocks:
; CHECK-NOT: {{lea|set}}
; CHECK: (%rdi,%rsi,4)
; CHECK-NOT: {{lea|set}}
; CHECK-LABEL: through_phi:
; CHECK-NOT: lea
; CHECK: 8(%rdi)
; CHECK-LABEL: different_fields:
; CHECK-LABEL: tested_twice:
; CHECK-NOT: and
; CHECK: $8
; CHECK: $8
; CHECK-LABEL: also_stored:

; RUN: -O3 -mtriple=aarch64
; CHECK-LABEL: across_blocks:
; CHECK-NOT: {{add|cset}}
; CHECK: [x0, x1, lsl #2]
; CHECK-NOT: {{add|cset}}
; CHECK-LABEL: through_phi:
; CHECK-NOT: add
; CHECK: [x0, #8]
; CHECK-LABEL: different_fields:
; CHECK-LABEL: tested_twice:
; CHECK-NOT: and
; CHECK: w0, #3,
; CHECK: w0, #3,
; CHECK-LABEL: also_stored:
; CHECK-LABEL: far_fields:
; CHECK: add [[PAGE:x\d+]], x0, #{{97, lsl #12|397312}}
; CHECK-NEXT: str wzr, {{\[}}[[PAGE]], #2688]
; CHECK-NEXT: str wzr, {{\[}}[[PAGE]], #2704]

; RUN: -O3 -filetype=null -print-after=codegenprepare
; CHECK-LABEL: @different_fields(
; CHECK: phi ptr
; CHECK-LABEL: @also_stored(
; CHECK: and i32
; CHECK-NOT: and i32

; RUN: -O3 -disable-cgp
; CHECK-LABEL: through_phi:
; CHECK: lea
; CHECK-LABEL: different_fields:

define i32 @across_blocks(ptr %p, i64 %i, i32 %a, i1 %which) {
  %element = getelementptr i32, ptr %p, i64 %i
  %narrow = trunc i64 %i to i32
  %is_less = icmp slt i32 %a, %narrow
  br i1 %which, label %left, label %right
left:
  %value = load i32, ptr %element
  %chosen = select i1 %is_less, i32 %value, i32 %a
  ret i32 %chosen
right:
  store i32 %narrow, ptr %element
  %other = select i1 %is_less, i32 %a, i32 %narrow
  ret i32 %other
}

define void @through_phi(ptr %p, i1 %which) {
  br i1 %which, label %left, label %right
left:
  %a = getelementptr i8, ptr %p, i64 8
  store volatile i32 0, ptr %p
  br label %join
right:
  %b = getelementptr i8, ptr %p, i64 8
  br label %join
join:
  %field = phi ptr [ %a, %left ], [ %b, %right ]
  store i32 1, ptr %field
  ret void
}

define void @different_fields(ptr %p, i1 %which) {
  br i1 %which, label %left, label %right
left:
  %a = getelementptr i8, ptr %p, i64 8
  br label %join
right:
  %b = getelementptr i8, ptr %p, i64 12
  br label %join
join:
  %field = phi ptr [ %a, %left ], [ %b, %right ]
  store i32 1, ptr %field
  ret void
}

define void @tested_twice(i32 %flags, ptr %p) {
  %bit = and i32 %flags, 8
  %is_clear = icmp eq i32 %bit, 0
  br i1 %is_clear, label %first, label %join
first:
  store volatile i32 1, ptr %p
  br label %join
join:
  store volatile i32 2, ptr %p
  %is_set = icmp ne i32 %bit, 0
  br i1 %is_set, label %second, label %exit
second:
  store volatile i32 3, ptr %p
  br label %exit
exit:
  ret void
}

define i1 @also_stored(i32 %flags, ptr %p) {
  %bit = and i32 %flags, 8
  %is_clear = icmp eq i32 %bit, 0
  br i1 %is_clear, label %first, label %join
first:
  store i32 %bit, ptr %p
  br label %join
join:
  %is_set = icmp ne i32 %bit, 0
  ret i1 %is_set
}

define void @far_fields(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 400000
  %b = getelementptr i8, ptr %p, i64 400016
  store volatile i32 0, ptr %a
  store volatile i32 0, ptr %b
  ret void
}
