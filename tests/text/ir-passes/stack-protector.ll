; RUN: -filetype=null -print-after=stack-protector

declare void @use(ptr)

; CHECK-LABEL: @byte_buffer(
; CHECK: call void @llvm.stackprotector(
; CHECK: load volatile ptr
; CHECK: @__stack_chk_fail()
define void @byte_buffer() ssp {
  %buffer = alloca { i32, [8 x i8] }
  ret void
}

; CHECK-LABEL: @small_or_not_bytes(
; CHECK-NOT: stackprotector
define void @small_or_not_bytes() ssp {
  %small = alloca [7 x i8]
  %words = alloca [9 x i32]
  call void @use(ptr %words)
  ret void
}

; CHECK-LABEL: @address_escapes(
; CHECK: @llvm.stackprotector(
define void @address_escapes() sspstrong {
  %scalar = alloca i32
  call void @use(ptr %scalar)
  ret void
}

; CHECK-LABEL: @accesses_stay_inside(
; CHECK-NOT: stackprotector
define void @accesses_stay_inside() sspstrong {
  %pair = alloca { i32, i32 }
  %second = getelementptr { i32, i32 }, ptr %pair, i64 0, i32 1
  store i32 1, ptr %second
  ret void
}

; CHECK-LABEL: @access_overhangs(
; CHECK: @llvm.stackprotector(
define void @access_overhangs() sspstrong {
  %pair = alloca { i32, i32 }
  %second = getelementptr i8, ptr %pair, i64 4
  store i64 1, ptr %second
  ret void
}

; CHECK-LABEL: @checked_before_a_tail_call(
; CHECK: load volatile ptr
; CHECK: musttail call
; CHECK-NEXT: ret void
define void @checked_before_a_tail_call(ptr %p) sspreq {
  musttail call void @use(ptr %p)
  ret void
}
