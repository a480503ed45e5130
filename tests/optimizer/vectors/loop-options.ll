; RUN: -mtriple=aarch64 -passes=loop-vectorize
; CHECK-LABEL: @any_count(
; CHECK-NOT: x i32>
; CHECK-LABEL: @whole_vectors(
; CHECK: store <4 x i32>
; CHECK-NOT: store <4 x i32>
; CHECK: !"llvm.loop.isvectorized", i32 1

; RUN: -mtriple=aarch64 -passes=loop-vectorize,loop-vectorize -force-vector-width=2 -force-vector-interleave=2
; CHECK-LABEL: @any_count(
; CHECK: store <2 x i32>
; CHECK: store <2 x i32>
; CHECK-NOT: store <2 x i32>
; CHECK-LABEL: @whole_vectors(

; RUN: -mtriple=aarch64 '-passes=loop-vectorize<vectorize-forced-only>'
; RUN: -mtriple=aarch64 -passes=loop-vectorize -force-vector-width=1
; RUN: -passes=loop-vectorize
; CHECK-NOT: x i32>

define void @any_count(ptr %p, i64 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %place = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 7, ptr %place
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @whole_vectors(ptr %p) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %place = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 7, ptr %place
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, 100
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
