; Registers are saved in pairs, and the unwind state follows.
; RUN: -mtriple=aarch64 -O3

; CHECK-LABEL: framed:
; CHECK: stp x29, x30, [sp, #-32]!
; CHECK-NEXT: .cfi_def_cfa_offset 32
; CHECK-NEXT: str x19, [sp, #16]
; CHECK: mov x29, sp
; CHECK-NEXT: .cfi_def_cfa_register
; CHECK: sub sp, sp, #16
; CHECK: ldr x19, [sp, #16]
; CHECK-NEXT: ldp x29, x30, [sp], #32
; CHECK-NEXT: .cfi_def_cfa
; CHECK: .cfi_restore
; CHECK: ret
define i64 @framed(i64 %a) uwtable "frame-pointer"="non-leaf" {
  %slot = alloca i64
  call void @use(ptr %slot)
  ret i64 %a
}

; CHECK-LABEL: protected:
; CHECK-NOT: bti
; CHECK: paciasp
; CHECK-NEXT: str x30, [sp, #-16]!
; CHECK: ldr x30, [sp], #16
; CHECK-NEXT: autiasp
; CHECK-NEXT: ret
define void @protected() nounwind "sign-return-address"="non-leaf" "branch-target-enforcement" {
  call void @use(ptr null)
  ret void
}

; CHECK-LABEL: marked:
; CHECK: bti c
; CHECK-NOT: paciasp
; CHECK: bti j
; CHECK: br x17
define void @marked(ptr %to) nounwind "sign-return-address"="non-leaf" "branch-target-enforcement" {
  store volatile ptr blockaddress(@marked, %label), ptr %to
  indirectbr ptr %to, [label %label]
label:
  tail call void %to()
  ret void
}

declare void @use(ptr)
