; The unwind table is right at every instruction, in frames of each shape.
; TARGET: x86_64

declare void @step_through(ptr, i64)

define internal i64 @swap(ptr %place, i64 %new) noinline {
  store volatile i64 %new, ptr %place
  %old = load volatile i64, ptr %place
  ret i64 %old
}

define internal i64 @leaf(i64 %n) noinline {
  %local = alloca [40 x i64]
  store volatile i64 %n, ptr %local
  call void asm sideeffect "xorl %ebx, %ebx; xorl %r12d, %r12d", "~{rbx},~{r12},~{flags}"()
  %same = load volatile i64, ptr %local
  ret i64 %same
}

define internal i64 @early_exit(i64 %n) noinline {
entry:
  %local = alloca i64
  %is_zero = icmp eq i64 %n, 0
  br i1 %is_zero, label %done, label %work
work:
  %first = call i64 @swap(ptr %local, i64 %n)
  %second = call i64 @swap(ptr %local, i64 %first)
  %both = add i64 %first, %second
  %sum = add i64 %both, %n
  br label %done
done:
  %result = phi i64 [ 7, %entry ], [ %sum, %work ]
  ret i64 %result
}

define internal i64 @realigned(i64 %n) noinline {
  %local = alloca i64, align 256
  %address = ptrtoint ptr %local to i64
  %same = call i64 @swap(ptr %local, i64 %address)
  %low = and i64 %same, 255
  %result = add i64 %low, %n
  ret i64 %result
}

define internal i64 @dynamic(i64 %n) noinline {
  %local = alloca i64, i64 %n
  %same = call i64 @swap(ptr %local, i64 %n)
  %result = add i64 %same, %n
  ret i64 %result
}

define internal i64 @probed(i64 %n) noinline "probe-stack"="inline-asm" {
  %local = alloca [40000 x i8]
  %same = call i64 @swap(ptr %local, i64 %n)
  %result = add i64 %same, %n
  ret i64 %result
}

define internal tailcc i64 @pops(i64, i64, i64, i64, i64, i64, i64 %seventh, i64 %eighth) noinline {
  %sum = add i64 %seventh, %eighth
  ret i64 %sum
}

define internal i64 @calls_popping(i64 %n) noinline {
  %sum = call tailcc i64 @pops(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %n, i64 100)
  %result = add i64 %sum, %n
  ret i64 %result
}

define i32 @main() {
  ; OUT: 1 unwinds
  call void @step_through(ptr @leaf, i64 1)
  ; OUT: 7 unwinds
  call void @step_through(ptr @early_exit, i64 0)
  ; OUT: 6 unwinds
  call void @step_through(ptr @early_exit, i64 2)
  ; OUT: 3 unwinds
  call void @step_through(ptr @realigned, i64 3)
  ; OUT: 8 unwinds
  call void @step_through(ptr @dynamic, i64 4)
  ; OUT: 10 unwinds
  call void @step_through(ptr @probed, i64 5)
  ; OUT: 112 unwinds
  call void @step_through(ptr @calls_popping, i64 6)
  ret i32 0
}
