; RUN: -O3 -x86-early-ifcvt
; CHECK-LABEL: diamond:
; CHECK-NOT: j
; CHECK: cmpl
; CHECK-NEXT: cmov
; CHECK-LABEL: nested:
; CHECK-NOT: j
; CHECK: cmov
; CHECK-NOT: j
; CHECK: cmov
; CHECK-LABEL: may_fault:
; CHECK-NOT: cmov
; CHECK-LABEL: predictable:
; CHECK-NOT: cmov
; CHECK-LABEL: costly:
; CHECK-NOT: cmov

; RUN: -O3 -mtriple=aarch64 -aarch64-enable-early-ifcvt
; CHECK-LABEL: diamond:
; CHECK: csel
; CHECK-LABEL: tested_bit:
; CHECK: tst x0, #0x8000000000
; CHECK: fcsel
; CHECK-LABEL: may_fault:
; CHECK-NOT: csel
; CHECK-LABEL: predictable:
; CHECK-NOT: csel
; CHECK-LABEL: costly:
; CHECK-NOT: csel

; RUN: -O3
; CHECK-NOT: cmov

define i32 @diamond(i32 %a, i32 %b) {
  %is_less = icmp slt i32 %a, %b
  br i1 %is_less, label %one, label %other
one:
  %x = xor i32 %a, 5
  br label %join
other:
  %y = and i32 %b, 77
  br label %join
join:
  %result = phi i32 [ %x, %one ], [ %y, %other ]
  ret i32 %result
}

define i32 @nested(i32 %a, i32 %b, i32 %c) {
entry:
  %is_less = icmp slt i32 %a, %b
  br i1 %is_less, label %outer, label %join
outer:
  %is_above = icmp ugt i32 %a, %c
  br i1 %is_above, label %inner, label %inner_join
inner:
  %x = xor i32 %a, 5
  br label %inner_join
inner_join:
  %y = phi i32 [ %x, %inner ], [ %b, %outer ]
  br label %join
join:
  %result = phi i32 [ %y, %inner_join ], [ %c, %entry ]
  ret i32 %result
}

define double @tested_bit(i64 %bits, double %x) {
entry:
  %bit = and i64 %bits, 549755813888
  %is_clear = icmp eq i64 %bit, 0
  br i1 %is_clear, label %join, label %side
side:
  %negated = fneg double %x
  br label %join
join:
  %result = phi double [ %negated, %side ], [ %x, %entry ]
  ret double %result
}

define i32 @may_fault(ptr %pointer, i32 %a) {
entry:
  %is_less = icmp slt i32 %a, 9
  br i1 %is_less, label %side, label %join
side:
  %loaded = load i32, ptr %pointer
  br label %join
join:
  %result = phi i32 [ %loaded, %side ], [ %a, %entry ]
  ret i32 %result
}

define i32 @predictable(i32 %a, i32 %b) {
entry:
  %is_less = icmp slt i32 %a, %b
  br i1 %is_less, label %side, label %join, !prof !{!"branch_weights", i32 1, i32 1000}
side:
  %x = xor i32 %a, 5
  br label %join
join:
  %result = phi i32 [ %x, %side ], [ %b, %entry ]
  ret i32 %result
}

define i64 @costly(i64 %a, i64 %b) {
entry:
  %is_less = icmp slt i64 %a, %b
  br i1 %is_less, label %side, label %join
side:
  %1 = mul i64 %a, %b
  %2 = mul i64 %1, %1
  %3 = mul i64 %2, %2
  %4 = mul i64 %3, %3
  %5 = mul i64 %4, %4
  br label %join
join:
  %result = phi i64 [ %5, %side ], [ %b, %entry ]
  ret i64 %result
}
