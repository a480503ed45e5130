; A value from before setjmp is the same at the second return, though its operand has changed since. So it is computed
; neither later (sunk) nor earlier (hoisted, or shared with an equal one) than the program says.
; OUT: 10404 10404 10405 102000
@buffer = global [64 x i64] zeroinitializer, align 16
@format = constant [13 x i8] c"%d %d %d %d\0A\00"
@cell = global i32 0

declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn
declare i32 @printf(ptr, ...)

define void @leave_at_103(i32 %n) noinline {
  %is_last = icmp eq i32 %n, 103
  br i1 %is_last, label %leave, label %stay
leave:
  call void @longjmp(ptr @buffer, i32 1)
  unreachable
stay:
  ret void
}

; Its callers keep their values in memory, which longjmp does not restore.
define preserve_nonecc void @destroy_registers() noinline {
  ret void
}

define i32 @sunk() noinline {
entry:
  br label %loop
loop:
  %n = phi i32 [ 100, %entry ], [ %next, %again ]
  call void @leave_at_103(i32 %n)
  %value = mul i32 %n, %n
  %status = call i32 @_setjmp(ptr @buffer)
  call preserve_nonecc void @destroy_registers()
  %is_first = icmp eq i32 %status, 0
  br i1 %is_first, label %again, label %done
again:
  %next = add i32 %n, 1
  br label %loop
done:
  ret i32 %value
}

define i32 @shared() noinline {
entry:
  br label %loop
loop:
  %n = phi i32 [ 100, %entry ], [ %next, %again ]
  %early = mul i32 %n, %n
  store volatile i32 %early, ptr @cell
  call void @leave_at_103(i32 %n)
  %value = mul i32 %n, %n
  store volatile i32 %value, ptr @cell
  %status = call i32 @_setjmp(ptr @buffer)
  call preserve_nonecc void @destroy_registers()
  %is_first = icmp eq i32 %status, 0
  br i1 %is_first, label %again, label %done
again:
  %next = add i32 %n, 1
  br label %loop
done:
  ret i32 %value
}

define i32 @hoisted() noinline {
entry:
  br label %outer
outer:
  %n = phi i32 [ 100, %entry ], [ %next, %next_outer ]
  %square = mul i32 %n, %n
  br label %inner
inner:
  %round = phi i32 [ 0, %outer ], [ %next_round, %again ]
  call void @leave_at_103(i32 %n)
  %value = xor i32 %square, 1
  store volatile i32 %value, ptr @cell
  %status = call i32 @_setjmp(ptr @buffer)
  call preserve_nonecc void @destroy_registers()
  %is_first = icmp eq i32 %status, 0
  br i1 %is_first, label %again, label %done
again:
  %next_round = add i32 %round, 1
  %is_over = icmp eq i32 %next_round, 3
  br i1 %is_over, label %next_outer, label %inner
next_outer:
  %next = add i32 %n, 1
  br label %outer
done:
  ret i32 %value
}

define i32 @reduced() noinline {
entry:
  br label %loop
loop:
  %n = phi i32 [ 100, %entry ], [ %next, %again ]
  call void @leave_at_103(i32 %n)
  %value = mul i32 %n, 1000
  %status = call i32 @_setjmp(ptr @buffer)
  call preserve_nonecc void @destroy_registers()
  %is_first = icmp eq i32 %status, 0
  br i1 %is_first, label %again, label %done
again:
  %next = add i32 %n, 1
  br label %loop
done:
  ret i32 %value
}

define i32 @main() {
  %first = call i32 @sunk()
  %second = call i32 @shared()
  %third = call i32 @hoisted()
  %fourth = call i32 @reduced()
  call i32 (ptr, ...) @printf(ptr @format, i32 %first, i32 %second, i32 %third, i32 %fourth)
  ret i32 0
}
