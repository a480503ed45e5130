; A slot keeps its address space, also for a reader that replaces the layout.
; REQUIRES: opt-22
; RUN: opt-rs -passes=verify %s | opt-22 -data-layout=e -S
; CHECK: alloca i8, align 1, addrspace(2)
target datalayout = "A2"

define ptr addrspace(2) @slot() {
  %slot = alloca i8, align 1, addrspace(2)
  ret ptr addrspace(2) %slot
}
