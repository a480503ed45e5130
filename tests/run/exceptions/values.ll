; A landing pad sees the values from before the call that threw, whatever the normal path makes of their registers.
; REQUIRES: g++
; LINK: -lstdc++
; ALLOCATORS: basic pbqp ion
; OUT: 2 3 33 18446744073709551615 5 1.5 280

@_ZTIi = external constant ptr
@format = private constant [27 x i8] c"%d %ld %ld %lu %lu %g %ld\0A\00"

declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)

; Returns its argument plus one, and throws for 3.
define i128 @step(i128 %wide, i64 %count) noinline {
  %throws = icmp eq i64 %count, 3
  br i1 %throws, label %throw, label %return
throw:
  %object = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %object, ptr @_ZTIi, ptr null)
  unreachable
return:
  %next = add i128 %wide, 1
  ret i128 %next
}

define void @run(i64 %seed, double %real) personality ptr @__gxx_personality_v0 {
entry:
  %a = mul i64 %seed, 1
  %b = mul i64 %seed, 2
  %c = mul i64 %seed, 3
  %d = mul i64 %seed, 4
  %e = mul i64 %seed, 5
  %f = mul i64 %seed, 6
  %g = mul i64 %seed, 7
  %first = invoke i128 @step(i128 110680464442257309691, i64 0) to label %loop unwind label %pad
loop:
  %count = phi i64 [ 0, %entry ], [ %next, %loop ]
  %wide = phi i128 [ %first, %entry ], [ %stepped, %loop ]
  %next = add i64 %count, 1
  %scaled = mul i64 %count, 11
  %stepped = invoke i128 @step(i128 %wide, i64 %count) to label %loop unwind label %pad
pad:
  %site = phi i32 [ 1, %entry ], [ 2, %loop ]
  %last = phi i64 [ -1, %entry ], [ %count, %loop ]
  %last_scaled = phi i64 [ %seed, %entry ], [ %scaled, %loop ]
  %last_wide = phi i128 [ 0, %entry ], [ %wide, %loop ]
  landingpad { ptr, i32 } catch ptr null
  %low = trunc i128 %last_wide to i64
  %shifted = lshr i128 %last_wide, 64
  %high = trunc i128 %shifted to i64
  %ab = add i64 %a, %b
  %cd = add i64 %c, %d
  %ef = add i64 %e, %f
  %abcd = add i64 %ab, %cd
  %efg = add i64 %ef, %g
  %sum = add i64 %abcd, %efg
  call i32 (ptr, ...) @printf(ptr @format, i32 %site, i64 %last, i64 %last_scaled, i64 %low, i64 %high, double %real, i64 %sum)
  ret void
}

define i32 @main() {
  call void @run(i64 10, double 1.5)
  ret i32 0
}
