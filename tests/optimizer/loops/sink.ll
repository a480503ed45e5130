; RUN: -passes=loop-sink
; CHECK: entry:
; CHECK-NEXT: %often = mul
; CHECK: cold:
; CHECK-NEXT: %seldom = mul

declare i1 @more(i32)

define void @profiled(i32 %x) !prof !0 {
entry:
  %often = mul i32 %x, 3
  %seldom = mul i32 %x, 5
  br label %loop
loop:
  %fails = call i1 @more(i32 %often)
  br i1 %fails, label %cold, label %latch, !prof !1
cold:
  call i1 @more(i32 %seldom)
  br label %latch
latch:
  %more = call i1 @more(i32 0)
  br i1 %more, label %loop, label %exit, !prof !2
exit:
  ret void
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 1, i32 1000}
!2 = !{!"branch_weights", i32 9, i32 1}
