; RUN: -passes=globalopt
; CHECK-NOT: @unread =
; CHECK: @fixed = internal unnamed_addr constant i32 7
; CHECK: @once = internal unnamed_addr constant i32 3
; CHECK: @flag = internal unnamed_addr global i32 0
; CHECK: @escapes = internal global i32 0
; CHECK: @polled = internal global i32 0
; CHECK: @compared = internal constant i32 0
; CHECK: @built = global { i32, ptr } { i32 0, ptr @built }
; CHECK: @late = global i32 0
; CHECK: @llvm.global_ctors = appending global [2 x
; CHECK: @pair.0 = internal unnamed_addr global i32 1
; CHECK: @pair.1 = internal unnamed_addr constant double 2.0

@unread = internal global [4 x i32] zeroinitializer
@fixed = internal global i32 7
@once = internal global i32 undef
@flag = internal global i32 0
@escapes = internal global i32 0
@polled = internal global i32 0
@compared = internal global i32 0
@pair = internal global { i32, double } { i32 1, double 2.0 }
@built = global { i32, ptr } zeroinitializer
@late = global i32 0
@llvm.global_ctors = appending global [4 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 200, ptr @prints, ptr null }, { i32, ptr, ptr } { i32 100, ptr @builds, ptr null },
  { i32, ptr, ptr } { i32 300, ptr @follows, ptr null }, { i32, ptr, ptr } { i32 400, ptr @idles, ptr null }]
@other_name = alias void (), ptr @named

declare void @use(ptr)

define internal void @builds() {
  store ptr @built, ptr getelementptr (i8, ptr @built, i64 8)
  ret void
}

define internal void @prints() {
  call void @use(ptr null)
  ret void
}

define internal void @follows() {
  store i32 1, ptr @late
  ret void
}

define internal void @idles() {
  ret void
}

define void @named() {
  ret void
}

; CHECK: define internal fastcc void @helper() unnamed_addr
define internal void @helper() {
  ret void
}

; CHECK-LABEL: define i32 @writes(
; CHECK-NEXT: store i32 1, ptr @flag
; CHECK-NEXT: store i32 %x, ptr @pair.0
; CHECK-NEXT: call void @use(ptr @escapes)
; CHECK-NEXT: call fastcc void @helper()
; CHECK-NEXT: call void @named()
; CHECK-NEXT: ret i32 1
define i32 @writes(i32 %x) {
  %element = getelementptr i32, ptr @unread, i32 %x
  store i32 %x, ptr %element
  store i32 7, ptr @fixed
  store i32 3, ptr @once
  store i32 1, ptr @flag
  store i32 %x, ptr @pair
  call void @use(ptr @escapes)
  call void @helper()
  call void @other_name()
  %flag = load i32, ptr @flag
  ret i32 %flag
}

define void @reads(ptr %p) {
  load i32, ptr @fixed
  load i32, ptr @once
  load i32, ptr @flag
  load volatile i32, ptr @polled
  load i32, ptr @compared
  icmp eq ptr %p, @compared
  load i32, ptr @pair
  load double, ptr getelementptr (i8, ptr @pair, i64 8)
  ret void
}
