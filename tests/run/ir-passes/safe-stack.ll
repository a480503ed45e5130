; The helper owns the unsafe stack. It prints how deep each address and the stack pointer are in it.
; REQUIRES: g++
; LINK: -lstdc++
; OUT: fixed: at 64, top 80
; OUT: fixed: at 69, top 80
; OUT: after: top 0
; OUT: byval: at 24, top 32
; OUT: 1 2 3
; OUT: after: top 0
; OUT: dynamic: at 48, top 48
; OUT: dynamic: at 48, top 48
; OUT: dynamic: at 4, top 16
; OUT: after: top 0
; OUT: leave: at 196, top 208
; OUT: jumped: at 4, top 48
; OUT: after: top 0
; OUT: leave: at 148, top 160
; OUT: caught: at 48, top 48
; OUT: after: top 0
; OUT: leave: at 100, top 112
; OUT: after: top 0
; OUT: overrun
; EXIT: 3

@fixed.name = private constant [6 x i8] c"fixed\00"
@byval.name = private constant [6 x i8] c"byval\00"
@dynamic.name = private constant [8 x i8] c"dynamic\00"
@leave.name = private constant [6 x i8] c"leave\00"
@jumped.name = private constant [7 x i8] c"jumped\00"
@caught.name = private constant [7 x i8] c"caught\00"
@buffer = internal global [512 x i8] zeroinitializer, align 16
@_ZTIi = external constant ptr

declare void @show(ptr, ptr)
declare void @print_triple(ptr)
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @__gxx_personality_v0(...)

define void @fixed() safestack {
  %small = alloca [5 x i8], align 1
  %aligned = alloca i32, align 64
  call void @show(ptr @fixed.name, ptr %aligned)
  call void @show(ptr @fixed.name, ptr %small)
  ret void
}

define internal void @receive(ptr byval([3 x i64]) %triple) safestack noinline {
  call void @show(ptr @byval.name, ptr %triple)
  call void @print_triple(ptr %triple)
  ret void
}

define void @by_value(ptr %triple) {
  call void @receive(ptr byval([3 x i64]) %triple)
  ret void
}

define void @dynamic(i32 %count) safestack {
entry:
  %word = alloca i32
  br label %loop
loop:
  %is_first = phi i1 [ true, %entry ], [ false, %loop ]
  %saved = call ptr @llvm.stacksave()
  %array = alloca i32, i32 %count
  call void @show(ptr @dynamic.name, ptr %array)
  call void @llvm.stackrestore(ptr %saved)
  br i1 %is_first, label %loop, label %exit
exit:
  call void @show(ptr @dynamic.name, ptr %word)
  ret void
}

define internal void @leave(i1 %throws) safestack noinline {
  %bytes = alloca [100 x i8], align 1
  call void @show(ptr @leave.name, ptr %bytes)
  br i1 %throws, label %throw, label %jump
throw:
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
jump:
  call void @longjmp(ptr @buffer, i32 1)
  unreachable
}

; The jump frees what was allocated after the setjmp, and keeps what was allocated before.
define void @jumps(i32 %count) safestack {
  %word = alloca i32
  %kept = alloca i32, i32 %count
  %again = call i32 @_setjmp(ptr @buffer)
  %is_first = icmp eq i32 %again, 0
  br i1 %is_first, label %first, label %second
first:
  %freed = alloca i64, i32 %count
  call void @leave(i1 false)
  unreachable
second:
  call void @show(ptr @jumped.name, ptr %word)
  ret void
}

define void @catches(i32 %count) safestack personality ptr @__gxx_personality_v0 {
  %array = alloca i64, i32 %count
  invoke void @leave(i1 true) to label %never unwind label %pad
never:
  unreachable
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  call void @show(ptr @caught.name, ptr %array)
  ret void
}

define void @catches_without_objects() safestack personality ptr @__gxx_personality_v0 {
  invoke void @leave(i1 true) to label %exit unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %exit
exit:
  ret void
}

define void @overruns(i64 %bytes) safestack ssp {
  %text = alloca [8 x i8], align 1
  call void @llvm.memset.p0.i64(ptr %text, i8 65, i64 %bytes, i1 true)
  ret void
}
