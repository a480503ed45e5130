; RUN: -passes=sroa
declare void @keep(ptr)

; A copy through a slot of bytes takes the types of the slot that has some.
; CHECK-LABEL: @copies(
; CHECK-NOT: alloca
; CHECK-NOT: ptrtoint
; CHECK: store ptr %p, ptr %out
; CHECK: store double %d
define void @copies(ptr %out, ptr %p, double %d) {
  %bytes = alloca [16 x i8]
  %pair = alloca {ptr, double}
  %second = getelementptr i8, ptr %pair, i64 8
  store ptr %p, ptr %pair
  store double %d, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr %bytes, ptr %pair, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %bytes, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @filled(
; CHECK-NEXT: ret i32 16843009
define i32 @filled() {
  %slot = alloca [100 x i32]
  call void @llvm.memset.p0.i64(ptr %slot, i8 1, i64 400, i1 false)
  %element = getelementptr i32, ptr %slot, i64 50
  %result = load i32, ptr %element
  ret i32 %result
}

; CHECK-LABEL: @aggregate(
; CHECK-NEXT: [[X:%.*]] = extractvalue { i32, i64 } %pair, 0
; CHECK-NOT: load
; CHECK: ret i32 [[X]]
define i32 @aggregate({i32, i64} %pair) {
  %slot = alloca {i32, i64}
  store {i32, i64} %pair, ptr %slot
  %result = load i32, ptr %slot
  ret i32 %result
}

; CHECK-LABEL: @high_word(
; CHECK-NEXT: bitcast double %d to i64
; CHECK-NEXT: lshr i64 {{.*}}, 32
; CHECK-NEXT: trunc
; CHECK-NEXT: ret
define i32 @high_word(double %d) {
  %slot = alloca double
  store double %d, ptr %slot
  %high = getelementptr i8, ptr %slot, i64 4
  %result = load i32, ptr %high
  ret i32 %result
}

; CHECK-LABEL: @lanes(
; CHECK-NEXT: insertelement <4 x float> %v, float %x, i64 2
; CHECK-NEXT: ret
define <4 x float> @lanes(<4 x float> %v, float %x) {
  %slot = alloca [16 x i8]
  store <4 x float> %v, ptr %slot
  %lane = getelementptr float, ptr %slot, i64 2
  store float %x, ptr %lane
  %result = load <4 x float>, ptr %slot
  ret <4 x float> %result
}

; CHECK-LABEL: @selected(
; CHECK-NEXT: select i1 %c, i32 %x, i32 %y
; CHECK-NEXT: ret
define i32 @selected(i1 %c, i32 %x, i32 %y) {
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  %p = select i1 %c, ptr %a, ptr %b
  %result = load i32, ptr %p
  ret i32 %result
}

; The argument may be invalid unless it is chosen.
; CHECK-LABEL: @guarded(
; CHECK-NEXT: br i1 %c
; CHECK: load i32, ptr %q
; CHECK: phi i32 [ %x,
define i32 @guarded(i1 %c, i32 %x, ptr %q) {
  %a = alloca i32
  store i32 %x, ptr %a
  %p = select i1 %c, ptr %a, ptr %q
  %result = load i32, ptr %p
  ret i32 %result
}

; CHECK-LABEL: @joined(
; CHECK-NOT: alloca
; CHECK: then:
; CHECK-NEXT: load i32, ptr %q
; CHECK: phi i32 [ 1, %entry ]
define i32 @joined(i1 %c, ptr %q) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi ptr [%a, %entry], [%q, %then]
  %result = load i32, ptr %p
  ret i32 %result
}

; CHECK-LABEL: @partly_volatile(
; CHECK-NEXT: alloca [4 x i8]
; CHECK-NEXT: store volatile i32 1
; CHECK-NEXT: ret i32 2
define i32 @partly_volatile() {
  %slot = alloca [2 x i32]
  %second = getelementptr i32, ptr %slot, i64 1
  store volatile i32 1, ptr %slot
  store i32 2, ptr %second
  %result = load i32, ptr %second
  ret i32 %result
}

; CHECK-LABEL: @whole(
; CHECK-NEXT: %escapes = alloca [2 x i32]
; CHECK-NEXT: %indexed = alloca [2 x i32]
define void @whole(i64 %i) {
  %escapes = alloca [2 x i32]
  %indexed = alloca [2 x i32]
  store i32 1, ptr %escapes
  call void @keep(ptr %escapes)
  %element = getelementptr i32, ptr %indexed, i64 %i
  store i32 1, ptr %element
  ret void
}

; RUN: -passes='sroa<preserve-cfg>'
; CHECK-LABEL: @guarded(
; CHECK: select i1 %c, ptr %a, ptr %q
