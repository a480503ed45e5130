; RUN: -filetype=null -print-after=gc-lowering
; CHECK-LABEL: @rooted(
; CHECK-NEXT: entry:
; CHECK-NEXT: %described = alloca
; CHECK-NEXT: %set = alloca
; CHECK-NEXT: store ptr null, ptr %described
; CHECK-NOT: store ptr null
; CHECK: [[FIELD:%\w+]] = load ptr, ptr %object
; CHECK-NEXT: store ptr [[FIELD]], ptr %new

; RUN: -filetype=null -print-after=shadow-stack-gc-lowering
; CHECK-LABEL: @rooted(
; CHECK: [[ENTRY:%\w+]] = alloca { ptr, ptr, ptr, ptr }
; CHECK: store ptr @__gc_rooted
; CHECK-NEXT: store ptr [[ENTRY]], ptr @llvm_gc_root_chain
; CHECK-NOT: gcroot
; CHECK: invoke ptr @allocate()
; CHECK: call void @leaf()
; CHECK: ptr @llvm_gc_root_chain
; CHECK-NEXT: ret void
; CHECK: ptr @llvm_gc_root_chain
; CHECK-NEXT: resume
; CHECK-LABEL: @without_roots(
; CHECK-NOT: {{llvm_gc_root_chain|invoke}}

; RUN: -filetype=null -print-gc
; CHECK: GC roots for rooted (shadow-stack):
; CHECK-NEXT: 0: ptr in %described, with metadata @description
; CHECK-NEXT: 1: ptr in %set{{$}}
; CHECK-NEXT: GC safe points for rooted:
; CHECK-NEXT: %entry: call to @allocate
; CHECK-NEXT: GC roots for without_roots (shadow-stack):
; CHECK-NEXT: GC safe points for without_roots:
; CHECK-NOT: without_collector

; SETUP: llc-rs %s -mtriple=aarch64 -stop-after=prologepilog -o framed.mir
; RUN: llc-rs -mtriple=aarch64 framed.mir -run-pass='print<gc-analysis>' -filetype=null
; CHECK-LABEL: 'rooted'
; CHECK-NEXT: strategy: shadow-stack
; CHECK-NEXT: roots: 2
; CHECK-NEXT: 0, with metadata @description
; CHECK-NEXT: safe points:
; CHECK-NEXT: @allocate
; CHECK-LABEL: 'without_collector'
; CHECK-NEXT: no collector

; RUN: sed 's/gc "shadow-stack"/gc "ocaml"/' %s | llc-rs
; EXIT: 1
; CHECK: in function 'rooted': the garbage collector 'ocaml' is not supported

; RUN: sed 's/gcroot(ptr .set/gcroot(ptr null/' %s | llc-rs
; EXIT: 1
; CHECK: in function 'rooted': a root must be an 'alloca' of one object in the entry block

@description = constant i32 7
declare ptr @allocate()
declare void @leaf() nounwind "gc-leaf-function"

define void @rooted(ptr %object) gc "shadow-stack" {
entry:
  %set = alloca ptr
  call void @llvm.gcroot(ptr %set, ptr null)
  store ptr %object, ptr %set
  %new = call ptr @allocate()
  %described = alloca ptr
  call void @llvm.gcroot(ptr %described, ptr @description)
  store ptr %new, ptr %described
  %field = call ptr @llvm.gcread(ptr %object, ptr %object)
  call void @llvm.gcwrite(ptr %field, ptr %new, ptr %new)
  call void @leaf()
  ret void
}

define ptr @without_roots() gc "shadow-stack" {
  %new = call ptr @allocate()
  ret ptr %new
}

define ptr @without_collector() {
  %new = call ptr @allocate()
  ret ptr %new
}
