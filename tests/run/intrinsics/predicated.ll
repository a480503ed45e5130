; Vector-predicated operations. Only the first and the third lane are on, and the divisor of the second is zero.
declare void @print(<4 x i32>)
declare void @print_number(i64)
@memory = global <4 x i32> <i32 5, i32 6, i32 7, i32 8>

define void @test(<4 x i32> %a, <4 x i32> %b, <4 x i1> %mask, i32 %three) noinline {
  %sum = call <4 x i32> @llvm.vp.add.v4i32(<4 x i32> %a, <4 x i32> %b, <4 x i1> %mask, i32 %three)
  %sum.kept = call <4 x i32> @llvm.vp.merge.v4i32(<4 x i1> %mask, <4 x i32> %sum, <4 x i32> splat (i32 -1), i32 %three)
  call void @print(<4 x i32> %sum.kept)
; OUT: 11 -1 33 -1
  %quotient = call <4 x i32> @llvm.vp.sdiv.v4i32(<4 x i32> splat (i32 60), <4 x i32> %b, <4 x i1> %mask, i32 %three)
  %quotient.kept = call <4 x i32> @llvm.vp.merge.v4i32(<4 x i1> %mask, <4 x i32> %quotient, <4 x i32> splat (i32 -1), i32 %three)
  call void @print(<4 x i32> %quotient.kept)
; OUT: 6 -1 2 -1
  %zeros = call <4 x i32> @llvm.vp.ctlz.v4i32(<4 x i32> %a, i1 false, <4 x i1> %mask, i32 %three)
  %zeros.kept = call <4 x i32> @llvm.vp.merge.v4i32(<4 x i1> %mask, <4 x i32> %zeros, <4 x i32> splat (i32 -1), i32 %three)
  call void @print(<4 x i32> %zeros.kept)
; OUT: 31 -1 30 -1
  %limited = call <4 x i32> @llvm.vp.usub.sat.v4i32(<4 x i32> splat (i32 20), <4 x i32> %b, <4 x i1> %mask, i32 %three)
  %limited.kept = call <4 x i32> @llvm.vp.merge.v4i32(<4 x i1> %mask, <4 x i32> %limited, <4 x i32> splat (i32 -1), i32 %three)
  call void @print(<4 x i32> %limited.kept)
; OUT: 10 -1 0 -1
  %floats = call <4 x float> @llvm.vp.sitofp.v4f32.v4i32(<4 x i32> %b, <4 x i1> %mask, i32 %three)
  %negated = call <4 x float> @llvm.vp.fneg.v4f32(<4 x float> %floats, <4 x i1> %mask, i32 %three)
  %below = call <4 x i1> @llvm.vp.fcmp.v4f32(<4 x float> %negated, <4 x float> splat (float -20.0), metadata !"olt", <4 x i1> %mask, i32 %three)
  %chosen = call <4 x i32> @llvm.vp.select.v4i32(<4 x i1> %below, <4 x i32> %a, <4 x i32> %b, i32 %three)
  %chosen.kept = call <4 x i32> @llvm.vp.merge.v4i32(<4 x i1> %mask, <4 x i32> %chosen, <4 x i32> splat (i32 -1), i32 %three)
  call void @print(<4 x i32> %chosen.kept)
; OUT: 10 -1 3 -1
  %reversed = call <4 x i32> @llvm.experimental.vp.reverse.v4i32(<4 x i32> %a, <4 x i1> %mask, i32 %three)
  %reversed.kept = call <4 x i32> @llvm.vp.merge.v4i32(<4 x i1> %mask, <4 x i32> %reversed, <4 x i32> splat (i32 -1), i32 %three)
  call void @print(<4 x i32> %reversed.kept)
; OUT: 3 -1 1 -1
  %spliced = call <4 x i32> @llvm.experimental.vp.splice.v4i32(<4 x i32> %a, <4 x i32> %b, i32 -1, <4 x i1> %mask, i32 %three, i32 %three)
  %spliced.kept = call <4 x i32> @llvm.vp.merge.v4i32(<4 x i1> %mask, <4 x i32> %spliced, <4 x i32> splat (i32 -1), i32 %three)
  call void @print(<4 x i32> %spliced.kept)
; OUT: 3 -1 0 -1
  %total = call i32 @llvm.vp.reduce.add.v4i32(i32 100, <4 x i32> %a, <4 x i1> %mask, i32 %three)
  %total.shown = sext i32 %total to i64
  call void @print_number(i64 %total.shown)
; OUT: 104
  %least = call float @llvm.vp.reduce.fmin.v4f32(float 50.0, <4 x float> %floats, <4 x i1> %mask, i32 %three)
  %least.shown = fptosi float %least to i64
  call void @print_number(i64 %least.shown)
; OUT: 10
  %leading = call i32 @llvm.vp.cttz.elts.i32.v4i1(<4 x i1> %below, i1 false, <4 x i1> %mask, i32 %three)
  %leading.shown = sext i32 %leading to i64
  call void @print_number(i64 %leading.shown)
; OUT: 2
  call void @llvm.vp.store.v4i32.p0(<4 x i32> %b, ptr @memory, <4 x i1> %mask, i32 %three)
  %stored = load <4 x i32>, ptr @memory
  call void @print(<4 x i32> %stored)
; OUT: 10 6 30 8
  %loaded = call <4 x i32> @llvm.vp.load.v4i32.p0(ptr @memory, <4 x i1> %mask, i32 %three)
  %loaded.kept = call <4 x i32> @llvm.vp.merge.v4i32(<4 x i1> %mask, <4 x i32> %loaded, <4 x i32> splat (i32 -1), i32 %three)
  call void @print(<4 x i32> %loaded.kept)
; OUT: 10 -1 30 -1
  %strided = call <4 x i32> @llvm.experimental.vp.strided.load.v4i32.p0.i32(ptr getelementptr (i32, ptr @memory, i32 3), i32 -4, <4 x i1> %mask, i32 %three)
  %strided.kept = call <4 x i32> @llvm.vp.merge.v4i32(<4 x i1> %mask, <4 x i32> %strided, <4 x i32> splat (i32 -1), i32 %three)
  call void @print(<4 x i32> %strided.kept)
; OUT: 8 -1 6 -1
  %buckets = getelementptr i32, ptr @memory, <4 x i32> <i32 1, i32 0, i32 1, i32 3>
  call void @llvm.experimental.vector.histogram.add.v4p0.i32(<4 x ptr> %buckets, i32 %three, <4 x i1> %mask)
  call void @llvm.vp.scatter.v4i32.v4p0(<4 x i32> %a, <4 x ptr> splat (ptr @memory), <4 x i1> %mask, i32 %three)
  %counted = load <4 x i32>, ptr @memory
  call void @print(<4 x i32> %counted)
; OUT: 3 12 30 11
  ret void
}

define i32 @main() {
  call void @test(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x i32> <i32 10, i32 0, i32 30, i32 3>, <4 x i1> <i1 1, i1 0, i1 1, i1 1>, i32 3)
  ret i32 0
}
