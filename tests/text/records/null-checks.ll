; RUN: -enable-implicit-null-checks
; RUN: -enable-implicit-null-checks -mtriple=aarch64
; CHECK-LABEL: near:
; CHECK-NOT: {{test|cbn?z}}
; CHECK-LABEL: far:
; CHECK: {{test|cbn?z}}
; CHECK-LABEL: is_volatile:
; CHECK: {{test|cbn?z}}
; CHECK-LABEL: unmarked:
; CHECK: {{test|cbn?z}}
; CHECK-LABEL: other_pointer:
; CHECK: {{test|cbn?z}}
; CHECK: .section .llvm_faultmaps,"a",@progbits

; RUN: -O2
; RUN: -O0 -enable-implicit-null-checks
; CHECK-NOT: faultmaps

; REQUIRES: llvm-objdump-22
; RUN: llc-rs %s -mtriple=x86_64 -enable-implicit-null-checks -filetype=obj -o a.o && llvm-objdump-22 --fault-map-section a.o
; CHECK: Version: 0x1
; CHECK-NEXT: NumFunctions: 1
; CHECK-NEXT: NumFaultingPCs: 1
; CHECK-NEXT: Fault kind: FaultingLoad, faulting PC offset: 0, handling PC offset: 7

define i32 @near(ptr %p) {
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %null, label %access, !make.implicit !{}
access:
  %field = getelementptr i8, ptr %p, i64 4092
  %value = load i32, ptr %field
  ret i32 %value
null:
  ret i32 -1
}

define i32 @far(ptr %p) {
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %null, label %access, !make.implicit !{}
access:
  %field = getelementptr i8, ptr %p, i64 4096
  %value = load i32, ptr %field
  ret i32 %value
null:
  ret i32 -1
}

define i32 @is_volatile(ptr %p) {
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %null, label %access, !make.implicit !{}
access:
  %value = load volatile i32, ptr %p
  ret i32 %value
null:
  ret i32 -1
}

define i32 @unmarked(ptr %p) {
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %null, label %access
access:
  %value = load i32, ptr %p
  ret i32 %value
null:
  ret i32 -1
}

define i32 @other_pointer(ptr %p, ptr %q) {
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %null, label %access, !make.implicit !{}
access:
  %value = load i32, ptr %q
  ret i32 %value
null:
  ret i32 -1
}
