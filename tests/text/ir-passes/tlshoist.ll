; RUN: -filetype=null -print-after=tlshoist
; RUN: -filetype=null -print-after=tlshoist -mtriple=aarch64

@x = external thread_local global i32
@weak = extern_weak thread_local global i32

; CHECK-LABEL: @asked(
; CHECK: entry:
; CHECK-NEXT: @llvm.threadlocal.address{{.*}}@x
; CHECK-NEXT: br label %loop
; CHECK-NOT: @x
; CHECK: @llvm.threadlocal.address{{.*}}@weak
; CHECK-NOT: @x
define void @asked() "tls-load-hoist" {
entry:
  br label %loop
loop:
  %in_loop = call ptr @llvm.threadlocal.address(ptr @x)
  %value = load volatile i32, ptr %in_loop
  %other = call ptr @llvm.threadlocal.address(ptr @weak)
  store i32 %value, ptr %other
  %again = icmp ne i32 %value, 0
  br i1 %again, label %loop, label %exit
exit:
  %after = call ptr @llvm.threadlocal.address(ptr @x)
  store i32 1, ptr %after
  ret void
}

; CHECK-LABEL: @not_asked(
; CHECK: loop:
; CHECK-NEXT: @llvm.threadlocal.address
define void @not_asked() {
entry:
  br label %loop
loop:
  %address = call ptr @llvm.threadlocal.address(ptr @x)
  store volatile i32 1, ptr %address
  br label %loop
}

; RUN: -tls-load-hoist -relocation-model=pic
; CHECK-LABEL: not_asked:
; CHECK: __tls_get_addr
; CHECK: [[LOOP:\.L\w+]]:
; CHECK-NOT: call
; CHECK: jmp [[LOOP]]
