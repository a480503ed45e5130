; RUN: -passes=inferattrs | %S/inputs/spell-attributes.sh
; CHECK: @strlen(ptr readonly captures(none)) { nounwind willreturn nofree nosync nocallback memory(argmem: read) }
; CHECK: @puts(ptr) { nobuiltin }
; CHECK: @malloc(i8){{$}}

; RUN: -passes=inferattrs -disable-simplify-libcalls | %S/inputs/spell-attributes.sh
; CHECK: @strlen(ptr) { "no-builtins" }

; RUN: -passes=rpo-function-attrs | %S/inputs/spell-attributes.sh
; CHECK: @leaf() { norecurse }
; CHECK: @shared() {{\{$}}

; RUN: -passes=forceattrs -force-attribute=main:alwaysinline -force-attribute=cold -force-remove-attribute=norecurse | %S/inputs/spell-attributes.sh
; CHECK: @leaf() { cold }
; CHECK: @main() { alwaysinline cold }

; RUN: -passes=prune-eh
; CHECK-LABEL: define void @main(
; CHECK: call void @quiet()
; CHECK: call void @stops()
; CHECK-NEXT: unreachable
; CHECK-NOT: landingpad

declare i64 @strlen(ptr)
declare i32 @puts(ptr) nobuiltin
declare ptr @malloc(i8)
declare void @unknown()
declare void @abort() noreturn nounwind
declare i32 @personality(...)

define internal void @leaf() {
  call void @unknown()
  ret void
}

define void @shared() {
  call void @unknown()
  ret void
}

define void @quiet() {
  ret void
}

define void @stops() {
  call void @abort()
  ret void
}

define void @main() norecurse noinline personality ptr @personality {
  call void @leaf()
  call void @shared()
  invoke void @quiet() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
done:
  call void @stops()
  ret void
}
