; Each function uses the registers that its own features offer.
; RUN: -O3

declare void @narrow(<4 x float>)
declare void @wide(<8 x float>)

; CHECK-LABEL: baseline:
; CHECK-NOT: ymm
; CHECK: paddd
; CHECK: paddd
; CHECK-NOT: vzeroupper
; CHECK: ret
define void @baseline(ptr %p) {
  %v = load <8 x i32>, ptr %p
  %twice = add <8 x i32> %v, %v
  store <8 x i32> %twice, ptr %p
  ret void
}

; CHECK-LABEL: avx512:
; CHECK: vpaddd {{.*}}%ymm
; CHECK: vpaddd {{.*}}%ymm
; CHECK: vzeroupper
; CHECK-NEXT: ret
define void @avx512(ptr %p) "target-features"="+avx512f" {
  %v = load <16 x i32>, ptr %p
  %twice = add <16 x i32> %v, %v
  store <16 x i32> %twice, ptr %p
  ret void
}

; CHECK-LABEL: without_vector_registers:
; CHECK-NOT: xmm
; CHECK: ret
define void @without_vector_registers(ptr %p) "target-features"="-sse" {
  %v = load <4 x i32>, ptr %p
  %twice = add <4 x i32> %v, %v
  store <4 x i32> %twice, ptr %p
  ret void
}

; CHECK-LABEL: loads:
; CHECK: vpmovzxbd (%rdi), %ymm
; CHECK: vbroadcastss (%rsi), %ymm
; CHECK-NOT: vzeroupper
; CHECK: ret
define <8 x float> @loads(ptr %p, ptr %q) "target-features"="+avx2" {
  %bytes = load <8 x i8>, ptr %p
  %floats = uitofp <8 x i8> %bytes to <8 x float>
  %scale = load float, ptr %q
  %first = insertelement <8 x float> poison, float %scale, i32 0
  %scales = shufflevector <8 x float> %first, <8 x float> poison, <8 x i32> zeroinitializer
  %product = fmul <8 x float> %floats, %scales
  ret <8 x float> %product
}

; The upper halves are cleared before a call only if they carry no argument.
; CHECK-LABEL: calls:
; CHECK-NOT: vzeroupper
; CHECK: call{{q?}} wide
; CHECK: vzeroupper
; CHECK-NEXT: call{{q?}} narrow
; CHECK-NOT: vzeroupper
; CHECK: ret
define void @calls(<8 x float> %v) "target-features"="+avx" {
  call void @wide(<8 x float> %v)
  call void @narrow(<4 x float> zeroinitializer)
  ret void
}

; CHECK-LABEL: contracted:
; CHECK: vfnmadd{{[0-9]+}}pd
; CHECK-NEXT: vmulpd
; CHECK-NEXT: vaddpd
define <4 x double> @contracted(<4 x double> %a, <4 x double> %b, <4 x double> %c) "target-features"="+avx2,+fma" {
  %product = fmul contract <4 x double> %a, %b
  %fused = fsub contract <4 x double> %c, %product
  %rounded = fmul <4 x double> %fused, %b
  %sum = fadd contract <4 x double> %rounded, %a
  ret <4 x double> %sum
}
