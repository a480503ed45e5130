; Types that the code generator refuses pass through the optimizer.
; REQUIRES: llvm-as-22 llvm-dis-22
; RUN: bash %S/inputs/round-trip.sh %s
; CHECK-NOT: warning
; CHECK: define void @tile(
source_filename = "foreign-types"

@handle = external global target("spirv.Image", float, 1, 0)

define <vscale x 4 x i32> @scalable(ptr %p, <vscale x 4 x i32> %v) {
  %slot = alloca { <vscale x 4 x i32>, <vscale x 4 x i32> }
  %next = getelementptr <vscale x 4 x i32>, ptr %p, i64 1
  %loaded = load <vscale x 4 x i32>, ptr %next
  %less = icmp slt <vscale x 4 x i32> %loaded, splat (i32 5)
  %first = shufflevector <vscale x 4 x i32> %v, <vscale x 4 x i32> poison, <vscale x 4 x i32> zeroinitializer
  %least = call <vscale x 4 x i32> @llvm.smin.nxv4i32(<vscale x 4 x i32> %first, <vscale x 4 x i32> %v)
  %chosen = select <vscale x 4 x i1> %less, <vscale x 4 x i32> %least, <vscale x 4 x i32> zeroinitializer
  ret <vscale x 4 x i32> %chosen
}

define void @extension(ptr %p) {
  %image = load target("spirv.Image", float, 1, 0), ptr @handle, align 8
  store target("spirv.Image", float, 1, 0) %image, ptr %p, align 8
  ret void
}

define void @tile(<256 x i32> %v, ptr %p) {
  %tile = bitcast <256 x i32> %v to x86_amx
  call void @llvm.x86.tilestored64.internal(i16 8, i16 8, ptr %p, i64 64, x86_amx %tile)
  ret void
}

declare <vscale x 4 x i32> @llvm.smin.nxv4i32(<vscale x 4 x i32>, <vscale x 4 x i32>)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
