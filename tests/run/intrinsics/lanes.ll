; The intrinsics that rearrange, count or search lanes.
declare void @print(<4 x i32>)
declare void @print_number(i64)

define void @test(<4 x i32> %a, <4 x i32> %b, <4 x i1> %mask, i32 %three) noinline {
  %left = call <4 x i32> @llvm.vector.splice.left.v4i32(<4 x i32> %a, <4 x i32> %b, i32 1)
  call void @print(<4 x i32> %left)
; OUT: 2 3 4 10
  %right = call <4 x i32> @llvm.vector.splice.right.v4i32(<4 x i32> %a, <4 x i32> %b, i32 1)
  call void @print(<4 x i32> %right)
; OUT: 4 10 0 30
  %reversed = call <4 x i32> @llvm.vector.reverse.v4i32(<4 x i32> %a)
  call void @print(<4 x i32> %reversed)
; OUT: 4 3 2 1
  %woven = call <8 x i32> @llvm.vector.interleave2.v8i32(<4 x i32> %a, <4 x i32> %b)
  %upper = call <4 x i32> @llvm.vector.extract.v4i32.v8i32(<8 x i32> %woven, i64 4)
  call void @print(<4 x i32> %upper)
; OUT: 3 30 4 3
  %twelve = call <12 x i32> @llvm.vector.interleave3.v12i32(<4 x i32> %a, <4 x i32> %b, <4 x i32> %reversed)
  %apart = call { <4 x i32>, <4 x i32>, <4 x i32> } @llvm.vector.deinterleave3.v12i32(<12 x i32> %twelve)
  %second = extractvalue { <4 x i32>, <4 x i32>, <4 x i32> } %apart, 1
  call void @print(<4 x i32> %second)
; OUT: 10 0 30 3
  %inserted = call <4 x i32> @llvm.vector.insert.v4i32.v2i32(<4 x i32> %a, <2 x i32> <i32 8, i32 9>, i64 2)
  call void @print(<4 x i32> %inserted)
; OUT: 1 2 8 9
  %partial = call <4 x i32> @llvm.vector.partial.reduce.add.v4i32.v8i32(<4 x i32> %a, <8 x i32> %woven)
  %total = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %partial)
  %total.shown = sext i32 %total to i64
  call void @print_number(i64 %total.shown)
; OUT: 63
  %steps = call <4 x i32> @llvm.stepvector.v4i32()
  call void @print(<4 x i32> %steps)
; OUT: 0 1 2 3
  %active = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 1, i32 %three)
  %active.shown = zext <4 x i1> %active to <4 x i32>
  call void @print(<4 x i32> %active.shown)
; OUT: 1 1 0 0
  %unwrapped = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 -2, i32 %three)
  %unwrapped.shown = zext <4 x i1> %unwrapped to <4 x i32>
  call void @print(<4 x i32> %unwrapped.shown)
; OUT: 0 0 0 0
  %length = call i32 @llvm.experimental.get.vector.length.i32(i32 %three, i32 4, i1 false)
  %length.shown = sext i32 %length to i64
  call void @print_number(i64 %length.shown)
; OUT: 3
  %packed = call <4 x i32> @llvm.experimental.vector.compress.v4i32(<4 x i32> %a, <4 x i1> %mask, <4 x i32> %b)
  call void @print(<4 x i32> %packed)
; OUT: 1 3 4 3
  %last = call i32 @llvm.experimental.vector.extract.last.active.v4i32(<4 x i32> %b, <4 x i1> %active, i32 -1)
  %last.shown = sext i32 %last to i64
  call void @print_number(i64 %last.shown)
; OUT: 0
  %found = call <4 x i1> @llvm.experimental.vector.match.v4i32.v4i32(<4 x i32> %a, <4 x i32> %b, <4 x i1> %mask)
  %found.shown = zext <4 x i1> %found to <4 x i32>
  call void @print(<4 x i32> %found.shown)
; OUT: 0 0 1 0
  %zeros = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> %found, i1 false)
  %zeros.shown = sext i32 %zeros to i64
  call void @print_number(i64 %zeros.shown)
; OUT: 2
  %none = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> %unwrapped, i1 false)
  %none.shown = sext i32 %none to i64
  call void @print_number(i64 %none.shown)
; OUT: 4
  %later = inttoptr i32 %three to ptr
  %writes = call <4 x i1> @llvm.loop.dependence.war.mask.v4i1(ptr null, ptr %later, i64 1)
  %writes.shown = zext <4 x i1> %writes to <4 x i32>
  call void @print(<4 x i32> %writes.shown)
; OUT: 1 1 1 0
  %earlier = call <4 x i1> @llvm.loop.dependence.war.mask.v4i1(ptr %later, ptr null, i64 1)
  %earlier.shown = zext <4 x i1> %earlier to <4 x i32>
  call void @print(<4 x i32> %earlier.shown)
; OUT: 1 1 1 1
  %reads = call <4 x i1> @llvm.loop.dependence.raw.mask.v4i1(ptr %later, ptr null, i64 1)
  %reads.shown = zext <4 x i1> %reads to <4 x i32>
  call void @print(<4 x i32> %reads.shown)
; OUT: 1 1 1 0
  %carryless = call <4 x i32> @llvm.clmul.v4i32(<4 x i32> %a, <4 x i32> %b)
  call void @print(<4 x i32> %carryless)
; OUT: 10 0 34 12
  ret void
}

define i32 @main() {
  call void @test(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x i32> <i32 10, i32 0, i32 30, i32 3>, <4 x i1> <i1 1, i1 0, i1 1, i1 1>, i32 3)
  ret i32 0
}
