; RUN: -O2
; CHECK-LABEL: arguments_on_stack:
; CHECK: .section sanmd_covered2,"awo",@progbits,arguments_on_stack
; CHECK: .long
; CHECK-NEXT: .long .Lfunc_end
; CHECK-NEXT: .quad 6
; CHECK-NEXT: .long 16
; CHECK-LABEL: arguments_in_registers:
; CHECK: .long .Lfunc_end
; CHECK-NEXT: .quad 2
; CHECK-NOT: .long
; CHECK-LABEL: instructions:
; CHECK: [[FENCE:.Ltmp\w+]]:
; CHECK-NEXT: mfence
; CHECK: movl $1, %edi
; CHECK-NEXT: [[CALL:.Ltmp\w+]]:
; CHECK-NEXT: callq arguments_in_registers
; CHECK: .section first,"awo"
; CHECK: .long [[FENCE]]-
; CHECK: .long [[CALL]]-
; CHECK-NEXT: .byte 172
; CHECK-NEXT: .byte 2
; CHECK: .section second,"awo"
; CHECK: .long [[FENCE]]-
; CHECK: .long [[CALL]]-

; RUN: -code-model=medium
; CHECK: .section first,"awo"
; CHECK-NEXT: :
; CHECK-NEXT: .quad

; RUN: sed 's/i32 300/float 1.0/' %s | llc-rs -mtriple=x86_64
; EXIT: 1
; CHECK: a constant in '!pcsections' that is no integer

define void @arguments_on_stack(i64, i64, i64, i64, i64, i64, i64) !pcsections !0 {
  ret void
}

define void @arguments_in_registers(i64) !pcsections !0 {
  ret void
}

define void @instructions() {
  fence seq_cst, !pcsections !1
  call void @arguments_in_registers(i64 1), !pcsections !1
  ret void
}

!0 = !{!"sanmd_covered2", !{i64 2}}
!1 = !{!"first!C", !{i32 300}, !"second"}
