; RUN: -emulated-tls
; RUN: -emulated-tls -mtriple=aarch64
; CHECK-NOT: {{TPOFF|tprel|tdata|tbss}}
; CHECK: __emutls_v.five
; CHECK: __emutls_get_address
; CHECK-NOT: {{__emutls_get_address|__emutls_v.plain}}
; CHECK: __emutls_t.five:
; CHECK-NEXT: 5
; CHECK: __emutls_v.five:
; CHECK-NOT: __emutls_t.zero
; CHECK: .hidden __emutls_v.zero
; CHECK-NOT: {{^five:|^zero:|tdata|tbss}}

; RUN: -O2
; CHECK-NOT: emutls
; CHECK: five@GOTTPOFF
; CHECK-NOT: emutls

@five = thread_local global i32 5
@zero = hidden thread_local global i64 0
@plain = global i32 0

define void @one_call_in_a_block() {
  %address = call ptr @llvm.threadlocal.address(ptr @five)
  %value = load i32, ptr %address
  store i32 %value, ptr @plain
  store i32 1, ptr @five
  ret void
}
