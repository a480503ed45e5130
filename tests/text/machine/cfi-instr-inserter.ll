; RUN: -O3

declare i1 @works()
declare void @abort() noreturn

; The cold block follows the epilogue, but runs with the frame in place.
; CHECK-LABEL: behind_epilogue:
; CHECK: .cfi_def_cfa_offset 8
; CHECK-NEXT: retq
; CHECK: .cfi_def_cfa_offset 16
; CHECK-NEXT: callq abort
define void @behind_epilogue() {
entry:
  %works = call i1 @works()
  br i1 %works, label %done, label %fail
fail:
  call void @abort()
  unreachable
done:
  ret void
}

; CHECK-LABEL: without_table:
; CHECK-NOT: .cfi
define void @without_table() nounwind {
  call i1 @works()
  ret void
}
