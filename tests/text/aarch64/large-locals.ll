; GNU's tools would give all local symbols of a section one entry of the global offset table.
; RUN: -mtriple=aarch64 -code-model=large -relocation-model=pic

@own = internal global i64 0
@shared = dso_local global i64 0

; CHECK-LABEL: near:
; CHECK: adrp x0, own
define ptr @near() {
  ret ptr @own
}

; CHECK-LABEL: far:
; CHECK: :got:shared
define ptr @far() {
  ret ptr @shared
}
