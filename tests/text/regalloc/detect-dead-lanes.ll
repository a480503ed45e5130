; RUN: llc-rs %s -o - -mtriple=aarch64 -verify-machineinstrs -enable-pass=detect-dead-lanes -stats
; The second vector only goes round the loop, so its product is not computed.
; CHECK-LABEL: one_read:
; CHECK-NOT: mul
; CHECK: ld2
; CHECK-LABEL: both_read:
; CHECK: mul
; CHECK: ld2
; CHECK: 1 detect-dead-lanes - registers of tuples found dead

; RUN: llc-rs %s -o - -mtriple=aarch64
; CHECK-LABEL: one_read:
; CHECK: mul
; CHECK-LABEL: both_read:

define <4 x i32> @one_read(<4 x i32> %a, <4 x i32> %b, ptr %start) {
entry:
  br label %loop
loop:
  %x = phi <4 x i32> [ %a, %entry ], [ %first, %loop ]
  %y = phi <4 x i32> [ %b, %entry ], [ %second, %loop ]
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %product = mul <4 x i32> %x, %y
  %pair = call { <4 x i32>, <4 x i32> } @llvm.aarch64.neon.ld2lane.v4i32.p0(<4 x i32> %x, <4 x i32> %product, i64 1, ptr %p)
  %first = extractvalue { <4 x i32>, <4 x i32> } %pair, 0
  %second = extractvalue { <4 x i32>, <4 x i32> } %pair, 1
  %next = load ptr, ptr %p
  %is_done = icmp eq ptr %next, null
  br i1 %is_done, label %exit, label %loop
exit:
  ret <4 x i32> %first
}

define <4 x i32> @both_read(<4 x i32> %x, <4 x i32> %y, ptr %p) {
  %product = mul <4 x i32> %x, %y
  %pair = call { <4 x i32>, <4 x i32> } @llvm.aarch64.neon.ld2lane.v4i32.p0(<4 x i32> %x, <4 x i32> %product, i64 1, ptr %p)
  %first = extractvalue { <4 x i32>, <4 x i32> } %pair, 0
  %second = extractvalue { <4 x i32>, <4 x i32> } %pair, 1
  %sum = add <4 x i32> %first, %second
  ret <4 x i32> %sum
}
