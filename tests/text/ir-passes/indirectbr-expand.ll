; RUN: -mattr=+retpoline-indirect-branches -filetype=null -print-after=indirectbr-expand
; RUN: -mtriple=aarch64 -enable-pass=indirectbr-expand -filetype=null -print-after=indirectbr-expand
; CHECK-LABEL: @dispatch(
; CHECK: switch i64 {{.*}}, label %first [
; CHECK-NEXT: i64 2, label %second
; CHECK-NEXT: ]
; CHECK: phi i32 [ 7, %entry ]{{$}}
; CHECK: store ptr blockaddress(@dispatch, %no_destination)
; CHECK-LABEL: @address_from_outside(
; CHECK: ret ptr inttoptr (i64 2 to ptr)

; RUN: -mattr=+retpoline-indirect-branches
; CHECK-NOT: {{jmpq? \*}}
; CHECK: table:
; CHECK-NEXT: .quad 1
; CHECK-NEXT: .quad 2

; RUN: -O2
; CHECK-LABEL: dispatch:
; CHECK: {{jmpq? \*}}
; CHECK-LABEL: dense_switch:
; CHECK: {{jmpq? \*}}

@table = global [2 x ptr] [ptr blockaddress(@dispatch, %first), ptr blockaddress(@dispatch, %second)]

define i32 @dispatch(ptr %address, ptr %out) {
entry:
  indirectbr ptr %address, [label %first, label %second, label %first]
first:
  %value = phi i32 [ 7, %entry ], [ 7, %entry ]
  ret i32 %value
second:
  br label %no_destination
no_destination:
  store ptr blockaddress(@dispatch, %no_destination), ptr %out
  ret i32 2
}

define ptr @address_from_outside() {
  ret ptr blockaddress(@dispatch, %second)
}

declare void @act(i32)

define void @dense_switch(i32 %x) {
  switch i32 %x, label %end [i32 0, label %a i32 1, label %b i32 2, label %c i32 3, label %d i32 4, label %e]
a: call void @act(i32 3) br label %b
b: call void @act(i32 1) br label %c
c: call void @act(i32 4) br label %d
d: call void @act(i32 5) br label %e
e: call void @act(i32 9) br label %end
end: ret void
}
