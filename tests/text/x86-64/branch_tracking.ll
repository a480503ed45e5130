; RUN: -O2
; RUN: -O0
; CHECK-LABEL: computed_goto:
; CHECK: endbr64
; CHECK: jmpq *
; CHECK: endbr64
define i32 @computed_goto(ptr %address) {
  store ptr blockaddress(@computed_goto, %target), ptr %address
  %loaded = load volatile ptr, ptr %address
  indirectbr ptr %loaded, [label %target]
target:
  ret i32 1
}

; CHECK-LABEL: calls:
; CHECK: callq setjmp
; CHECK-NEXT: endbr64
; CHECK: notrack callq *
declare i32 @setjmp(ptr) returns_twice

define void @calls(ptr %buffer, ptr %unmarked) {
  call i32 @setjmp(ptr %buffer)
  call void %unmarked() nocf_check
  ret void
}

; CHECK-LABEL: table:
; CHECK: notrack jmpq *
define i32 @table(i32 %index, i32 %a, i32 %b, i32 %c) {
  switch i32 %index, label %other [i32 0, label %first  i32 1, label %second  i32 2, label %third  i32 3, label %fourth]
first:
  ret i32 %a
second:
  ret i32 %b
third:
  ret i32 %c
fourth:
  ret i32 4
other:
  ret i32 0
}

; RUN: llc-rs %s -mtriple=x86_64 -filetype=obj -o tracked.o && readelf -n tracked.o
; CHECK: x86 feature: IBT, SHSTK
!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
!1 = !{i32 8, !"cf-protection-return", i32 1}
