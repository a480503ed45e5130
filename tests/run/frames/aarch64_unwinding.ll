; The unwind table is right at every instruction, in frames of each shape.
; TARGET: aarch64

declare void @step_through(ptr, i64, ptr)

define internal i64 @swap(ptr %place, i64 %new) noinline {
  store volatile i64 %new, ptr %place
  %old = load volatile i64, ptr %place
  ret i64 %old
}

define internal i64 @leaf(i64 %n) noinline {
  %local = alloca [9000 x i64]
  store volatile i64 %n, ptr %local
  call void asm sideeffect "mov x19, 0; mov x20, 0; mov x28, 0; mov x29, 0; movi d8, 0", "~{x19},~{x20},~{x28},~{fp},~{d8}"()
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

define internal i64 @dynamic_and_aligned(i64 %n) noinline {
  %aligned = alloca i64, align 256
  %local = alloca i64, i64 %n
  %address = ptrtoint ptr %aligned to i64
  %same = call i64 @swap(ptr %local, i64 %address)
  %low = and i64 %same, 255
  %result = add i64 %low, %n
  ret i64 %result
}

define internal i64 @probed(i64 %n) noinline "probe-stack"="inline-asm" {
  %local = alloca [40000 x i8]
  %same = call i64 @swap(ptr %local, i64 %n)
  %result = add i64 %same, %n
  ret i64 %result
}

define internal i64 @signed(i64 %n) noinline "sign-return-address"="all" {
  %local = alloca i64
  %same = call i64 @swap(ptr %local, i64 %n)
  %result = add i64 %same, %n
  ret i64 %result
}

define internal tailcc i64 @pops([8 x i64], i64 %ninth, i64 %tenth) noinline {
  %sum = add i64 %ninth, %tenth
  ret i64 %sum
}

define internal tailcc i64 @grows(i64 %n) noinline {
  %local = alloca i64
  %same = call i64 @swap(ptr %local, i64 100)
  %sum = musttail call tailcc i64 @pops([8 x i64] zeroinitializer, i64 %n, i64 %same)
  ret i64 %sum
}

define internal i64 @calls_popping(i64 %n) noinline {
  %sum = call tailcc i64 @grows(i64 %n)
  %more = call tailcc i64 @pops([8 x i64] zeroinitializer, i64 %n, i64 %sum)
  %result = add i64 %more, %n
  ret i64 %result
}

define i32 @main() {
  ; OUT: 1 unwinds
  call void @step_through(ptr @leaf, i64 1, ptr @leaf)
  ; OUT: 7 unwinds
  call void @step_through(ptr @early_exit, i64 0, ptr @early_exit)
  ; OUT: 6 unwinds
  call void @step_through(ptr @early_exit, i64 2, ptr @early_exit)
  ; OUT: 3 unwinds
  call void @step_through(ptr @realigned, i64 3, ptr @realigned)
  ; OUT: 4 unwinds
  call void @step_through(ptr @dynamic_and_aligned, i64 4, ptr @dynamic_and_aligned)
  ; OUT: 10 unwinds
  call void @step_through(ptr @probed, i64 5, ptr @probed)
  ; OUT: 12 unwinds
  call void @step_through(ptr @signed, i64 6, ptr @signed)
  ; OUT: 121 unwinds
  call void @step_through(ptr @calls_popping, i64 7, ptr @calls_popping)
  ; OUT: 121 unwinds
  call void @step_through(ptr @calls_popping, i64 7, ptr @grows)
  ; OUT: 121 unwinds
  call void @step_through(ptr @calls_popping, i64 7, ptr @pops)
  ret i32 0
}
