; RUN: -S -passes=polly -polly-parallel

; An address within a thread's variable is that of the thread which starts the loop.
; CHECK-LABEL: define void @fill(
; CHECK: store ptr getelementptr (i8, ptr @own, i64 8)
; CHECK-LABEL: define internal void @fill.polly.0(
; CHECK-NOT: @own
target triple = "x86_64-unknown-linux-gnu"
@own = thread_local global [4 x i64] zeroinitializer
define void @fill(ptr %a) {
entry:
  br label %rows
rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %end ]
  br label %columns
columns:
  %j = phi i64 [ 0, %rows ], [ %j.next, %columns ]
  %element = getelementptr [100 x ptr], ptr %a, i64 %i, i64 %j
  store ptr getelementptr (i8, ptr @own, i64 8), ptr %element
  %j.next = add i64 %j, 1
  %more.columns = icmp ne i64 %j.next, 100
  br i1 %more.columns, label %columns, label %end
end:
  %i.next = add i64 %i, 1
  %more.rows = icmp ne i64 %i.next, 100
  br i1 %more.rows, label %rows, label %done
done:
  ret void
}
