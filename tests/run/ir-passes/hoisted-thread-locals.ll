; One address serves both arms of a loop, and the code behind it.
; FLAGS: -tls-load-hoist -emulated-tls
; EXIT: 38
@sum = thread_local global i32 5

define i32 @main() {
entry:
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_odd = trunc i32 %round to i1
  br i1 %is_odd, label %odd, label %even
odd:
  %first = call ptr @llvm.threadlocal.address(ptr @sum)
  atomicrmw add ptr %first, i32 10 monotonic
  br label %latch
even:
  %second = call ptr @llvm.threadlocal.address(ptr @sum)
  atomicrmw add ptr %second, i32 1 monotonic
  br label %latch
latch:
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, 6
  br i1 %again, label %loop, label %exit
exit:
  %third = call ptr @llvm.threadlocal.address(ptr @sum)
  %result = load i32, ptr %third
  ret i32 %result
}
