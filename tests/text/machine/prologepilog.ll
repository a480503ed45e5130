; RUN: -O3

declare void @use(ptr)

; CHECK-LABEL: red_zone:
; CHECK-NOT: sub
; CHECK: movq %rdi, -8(%rsp)
; CHECK-NEXT: retq
define void @red_zone(i64 %n) nounwind {
  %local = alloca i64
  store volatile i64 %n, ptr %local
  ret void
}

; CHECK-LABEL: no_red_zone:
; CHECK: pushq %rax
; CHECK-NEXT: movq %rdi, (%rsp)
define void @no_red_zone(i64 %n) nounwind noredzone {
  %local = alloca i64
  store volatile i64 %n, ptr %local
  ret void
}

; CHECK-LABEL: small_slot_is_near:
; CHECK: movq %rdi, (%rsp)
define void @small_slot_is_near(i64 %n) nounwind {
  %before = alloca [500 x i8]
  %local = alloca i64
  %after = alloca [500 x i8]
  store volatile i64 %n, ptr %local
  call void @use(ptr %before)
  call void @use(ptr %after)
  ret void
}

; CHECK-LABEL: probed:
; CHECK: subq $4096, %rsp
; CHECK-NEXT: movq $0, (%rsp)
; CHECK-NEXT: subq $904, %rsp
define void @probed() nounwind "probe-stack"="inline-asm" {
  %local = alloca [5000 x i8]
  call void @use(ptr %local)
  ret void
}

; CHECK-LABEL: naked:
; CHECK-NOT: push
; CHECK: xorl %ebx, %ebx
define void @naked() naked nounwind "frame-pointer"="all" {
  call void asm sideeffect "xorl %ebx, %ebx; ret", "~{rbx}"()
  unreachable
}
