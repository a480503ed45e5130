; Locals share a slot only while neither is alive, also when one lives around a loop's back edge.
; OUT: 33

@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  %carried = alloca i32
  %early = alloca i32
  %late = alloca i32
  call void @llvm.lifetime.start.p0(ptr %carried)
  store volatile i32 0, ptr %carried
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %again ]
  call void @llvm.lifetime.start.p0(ptr %early)
  store volatile i32 10, ptr %early
  %old = load volatile i32, ptr %carried
  call void @llvm.lifetime.end.p0(ptr %carried)
  %ten = load volatile i32, ptr %early
  call void @llvm.lifetime.end.p0(ptr %early)
  call void @llvm.lifetime.start.p0(ptr %late)
  store volatile i32 1, ptr %late
  %one = load volatile i32, ptr %late
  call void @llvm.lifetime.end.p0(ptr %late)
  %step = add i32 %ten, %one
  %new = add i32 %old, %step
  %next = add i32 %round, 1
  %is_done = icmp eq i32 %next, 3
  br i1 %is_done, label %done, label %again
again:
  call void @llvm.lifetime.start.p0(ptr %carried)
  store volatile i32 %new, ptr %carried
  br label %loop
done:
  call i32 (ptr, ...) @printf(ptr @format, i32 %new)
  ret i32 0
}
