; RUN: -O3 -mtriple=aarch64
; CHECK-LABEL: three_fields:
; CHECK: ld3
; CHECK: st2
; CHECK-LABEL: no_stride:
; CHECK-NOT: {{ld[234]|st[234]}}

; RUN: -O3 -mtriple=aarch64 -disable-pass=interleaved-access
; CHECK-NOT: {{ld[234]|st[234]}}

define void @three_fields(ptr %from, ptr %to) {
  %records = load <12 x i32>, ptr %from
  %x = shufflevector <12 x i32> %records, <12 x i32> poison, <4 x i32> <i32 0, i32 3, i32 6, i32 9>
  %z = shufflevector <12 x i32> %records, <12 x i32> poison, <4 x i32> <i32 2, i32 5, i32 8, i32 11>
  %pairs = shufflevector <4 x i32> %x, <4 x i32> %z, <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
  store <8 x i32> %pairs, ptr %to
  ret void
}

define <4 x i32> @no_stride(ptr %from) {
  %records = load <8 x i32>, ptr %from
  %x = shufflevector <8 x i32> %records, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 5, i32 6>
  ret <4 x i32> %x
}

define <4 x i32> @is_volatile(ptr %from) {
  %records = load volatile <8 x i32>, ptr %from
  %x = shufflevector <8 x i32> %records, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  ret <4 x i32> %x
}
