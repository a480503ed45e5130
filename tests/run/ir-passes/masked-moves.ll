; The helper puts each vector at the end of a page, with every mask that keeps within it, and checks each lane.
; TARGET: x86_64
; REQUIRES: cpu:avx2
; OUT: 0 wrong lanes

define void @swap_words(ptr %edge, ptr %other, i8 %bits) "target-features"="+avx2" {
  %mask = bitcast i8 %bits to <8 x i1>
  %old = load <8 x i32>, ptr %other, align 4
  %new = call <8 x i32> @llvm.masked.load.v8i32.p0(ptr %edge, <8 x i1> %mask, <8 x i32> %old)
  call void @llvm.masked.store.v8i32.p0(<8 x i32> %old, ptr %edge, <8 x i1> %mask)
  store <8 x i32> %new, ptr %other, align 4
  ret void
}

define void @swap_floats(ptr %edge, ptr %other, i8 %bits) "target-features"="+avx" {
  %narrow = trunc i8 %bits to i4
  %mask = bitcast i4 %narrow to <4 x i1>
  %old = load <4 x float>, ptr %other, align 4
  %new = call <4 x float> @llvm.masked.load.v4f32.p0(ptr %edge, <4 x i1> %mask, <4 x float> %old)
  call void @llvm.masked.store.v4f32.p0(<4 x float> %old, ptr %edge, <4 x i1> %mask)
  store <4 x float> %new, ptr %other, align 4
  ret void
}

define void @swap_doubles(ptr %edge, ptr %other, i8 %bits) "target-features"="+avx" {
  %narrow = trunc i8 %bits to i4
  %mask = bitcast i4 %narrow to <4 x i1>
  %old = load <4 x double>, ptr %other, align 4
  %new = call <4 x double> @llvm.masked.load.v4f64.p0(ptr %edge, <4 x i1> %mask, <4 x double> %old)
  call void @llvm.masked.store.v4f64.p0(<4 x double> %old, ptr %edge, <4 x i1> %mask)
  store <4 x double> %new, ptr %other, align 4
  ret void
}

define void @swap_longs(ptr %edge, ptr %other, i8 %bits) "target-features"="+avx2" {
  %narrow = trunc i8 %bits to i2
  %mask = bitcast i2 %narrow to <2 x i1>
  %old = load <2 x i64>, ptr %other, align 4
  %new = call <2 x i64> @llvm.masked.load.v2i64.p0(ptr %edge, <2 x i1> %mask, <2 x i64> %old)
  call void @llvm.masked.store.v2i64.p0(<2 x i64> %old, ptr %edge, <2 x i1> %mask)
  store <2 x i64> %new, ptr %other, align 4
  ret void
}

define void @swap_words_avx(ptr %edge, ptr %other, i8 %bits) "target-features"="+avx" {
  %mask = bitcast i8 %bits to <8 x i1>
  %old = load <8 x i32>, ptr %other, align 4
  %new = call <8 x i32> @llvm.masked.load.v8i32.p0(ptr %edge, <8 x i1> %mask, <8 x i32> %old)
  call void @llvm.masked.store.v8i32.p0(<8 x i32> %old, ptr %edge, <8 x i1> %mask)
  store <8 x i32> %new, ptr %other, align 4
  ret void
}
