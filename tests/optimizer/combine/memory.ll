; RUN: -passes=instcombine

%record = type { i64, [4 x i32] }
@table = private constant [3 x i32] [i32 10, i32 20, i32 30], align 4
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @free(ptr allocptr) allockind("free") "alloc-family"="malloc"
declare ptr @_Znwm(i64) nobuiltin
declare void @_ZdlPv(ptr) nobuiltin
declare i32 @personality(...)

; CHECK-LABEL: @steps(
; CHECK-NEXT: [[FIELD:%\w+]] = getelementptr inbounds nuw i8, ptr %p, i64 32
; CHECK-NEXT: [[INDEX:%\w+]] = sext i32 %i to i64
; CHECK-NEXT: getelementptr inbounds i32, ptr [[FIELD]], i64 [[INDEX]]
define ptr @steps(ptr %p, i32 %i) {
  %address = getelementptr inbounds %record, ptr %p, i32 1, i32 1, i32 %i
  ret ptr %address
}

; CHECK-LABEL: @distance(
; CHECK-NEXT: ret i64 %n
define i64 @distance(ptr %p, i64 %n) {
  %end = getelementptr inbounds i32, ptr %p, i64 %n
  %high = ptrtoint ptr %end to i64
  %low = ptrtoint ptr %p to i64
  %bytes = sub i64 %high, %low
  %count = sdiv exact i64 %bytes, 4
  ret i64 %count
}

; CHECK-LABEL: @may_wrap(
; CHECK: icmp ult ptr %end, %p
define i1 @may_wrap(ptr %p, i64 %n) {
  %end = getelementptr i8, ptr %p, i64 %n
  %test = icmp ult ptr %end, %p
  ret i1 %test
}

; CHECK-LABEL: @forwards(
; CHECK-NEXT: store float %x, ptr %p
; CHECK-NEXT: bitcast float %x to i32
define i32 @forwards(ptr %p, float %x) {
  store float 0.0, ptr %p
  store float %x, ptr %p
  %bits = load i32, ptr %p
  ret i32 %bits
}

; CHECK-LABEL: @clobbered(
; CHECK-NEXT: store volatile i32 0
; CHECK-NEXT: store i32 1
; CHECK-NEXT: store i32 2
; CHECK-NEXT: load i32, ptr %p
define i32 @clobbered(ptr %p, ptr %q) {
  store volatile i32 0, ptr %p
  store i32 1, ptr %p
  store i32 2, ptr %q
  %value = load i32, ptr %p
  ret i32 %value
}

; CHECK-LABEL: @both_store(
; CHECK: [[VALUE:%\w+]] = phi i32
; CHECK-NEXT: store i32 [[VALUE]], ptr %p
define void @both_store(i1 %c, ptr %p) {
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  br label %join
right:
  store i32 2, ptr %p
  br label %join
join:
  ret void
}

; CHECK-LABEL: @small_blocks(
; CHECK-NEXT: load i64, ptr %q, align 4
; CHECK-NEXT: store i64
; CHECK-NEXT: store i16 257, ptr %q
; CHECK-NEXT: call void @llvm.memcpy.{{.*}} i64 4, i1 true)
define void @small_blocks(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr align 4 %q, i64 8, i1 false)
  call void @llvm.memset.p0.i64(ptr %q, i8 1, i64 2, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 true)
  ret void
}

; CHECK-LABEL: @copy_of_constant(
; CHECK-NEXT: getelementptr i32, ptr @table, i64 %i
define i32 @copy_of_constant(i64 %i) {
  %slot = alloca [3 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @table, i64 12, i1 false)
  %address = getelementptr i32, ptr %slot, i64 %i
  %value = load i32, ptr %address
  ret i32 %value
}

; CHECK-LABEL: @never_read(
; CHECK-NEXT: ret i1 false
define i1 @never_read() {
  %block = call ptr @malloc(i64 8)
  %failed = icmp eq ptr %block, null
  store i32 1, ptr %block
  call void @free(ptr %block)
  ret i1 %failed
}

; CHECK-LABEL: @new_expression(
; CHECK-NOT: @_Z
; CHECK: ret void
define void @new_expression() personality ptr @personality {
  %block = invoke ptr @_Znwm(i64 8) builtin to label %done unwind label %fails
fails:
  %pad = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %pad
done:
  call void @_ZdlPv(ptr %block) builtin
  ret void
}

; CHECK-LABEL: @replaceable_operator(
; CHECK-NEXT: call ptr @_Znwm
define void @replaceable_operator() {
  %block = call ptr @_Znwm(i64 8)
  call void @_ZdlPv(ptr %block)
  ret void
}

; CHECK-LABEL: @room(
; CHECK-NEXT: ret i64 8
define i64 @room() {
  %size = call i64 @llvm.objectsize.i64.p0(ptr getelementptr (i8, ptr @table, i64 4), i1 false, i1 true, i1 false)
  ret i64 %size
}
