; RUN: opt-rs %s -analyze -domtree -postdomtree -domfrontier
; CHECK: DominatorTree for function: f
; CHECK-NEXT: [1] %entry
; CHECK-NEXT: [2] %0
; CHECK-NEXT: [2] %join
; CHECK-NEXT: PostDominatorTree for function: f
; CHECK-NEXT: [1] %join
; CHECK: DominanceFrontier for function: f
; CHECK-NEXT: %entry:
; CHECK-NEXT: %0: %join

; RUN: opt-rs %s -analyze -branch-prob -block-freq
; CHECK: %entry -> %0: 25.00%
; CHECK-NEXT: %entry -> %join: 75.00%
; CHECK: %0: 0.2500
; CHECK-NEXT: %join: 1.0000
define void @f(i1 %c) {
entry:
  br i1 %c, label %0, label %join, !prof !{!"branch_weights", i32 1, i32 3}
0:
  br label %join
join:
  ret void
}
