; RUN: -passes=inline

declare void @work(i32)

; It costs 245, of which the call saves 30.
define void @plain() {
  call void @work(i32 1)
  call void @work(i32 2)
  call void @work(i32 3)
  call void @work(i32 4)
  call void @work(i32 5)
  call void @work(i32 6)
  call void @work(i32 7)
  ret void
}

; CHECK-LABEL: define void @usual(
; CHECK-NOT: @plain
define void @usual() {
  call void @plain()
  ret void
}

; CHECK-LABEL: define void @small(
; CHECK-NEXT: call void @plain()
define void @small() optsize {
  call void @plain()
  ret void
}

; CHECK-LABEL: define void @rare(
; CHECK: call void @plain()
define void @rare(i1 %fails) {
  br i1 %fails, label %failure, label %done, !prof !{!"branch_weights", i32 1, i32 2000}
failure:
  call void @plain()
  br label %done
done:
  ret void
}

; CHECK-LABEL: define void @doomed(
; CHECK-NEXT: call void @plain()
define void @doomed() {
  call void @plain()
  unreachable
}

define void @shuffle(ptr %p) {
  %q = getelementptr i32, ptr %p, i64 1
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  store i32 %a, ptr %q
  store i32 %b, ptr %p
  %c = load i32, ptr %p
  %d = load i32, ptr %q
  store i32 %c, ptr %q
  store i32 %d, ptr %p
  ret void
}

; Accesses to a slot are free, since sroa will remove them.
; CHECK-LABEL: define void @smallest(
; CHECK-NOT: @shuffle(ptr %slot)
; CHECK: call void @shuffle(ptr %other)
define void @smallest(ptr %other) minsize {
  %slot = alloca [2 x i32]
  call void @shuffle(ptr %slot)
  call void @shuffle(ptr %other)
  ret void
}

; RUN: -passes=inline -inline-threshold=100
; CHECK-LABEL: define void @usual(
; CHECK-NEXT: call void @plain()
