; The helper walks llvm_gc_root_chain, prints each root with its metadata, and "moves" each object by adding 1.
; REQUIRES: g++
; LINK: -lstdc++
; OUT: [ 20 ] [ 0:m 10 ]
; OUT: [ 0:m 11 ]
; OUT: 21 12
; OUT: empty
; OUT: [ 20 ] [ 30 ] [ 40 ]
; OUT: [ 41 ]
; OUT: empty
; OUT: [ 20 ] [ 30 ]
; OUT: empty
; OUT: [ 20 ] [ 50 ]
; OUT: [ 51 ]
; OUT: empty

@description = constant i8 109
@format = private constant [9 x i8] c"%ld %ld\0A\00"
@buffer = internal global [512 x i8] zeroinitializer, align 16
@_ZTIi = external constant ptr
@_ZTIc = external constant ptr

declare void @collect()
declare i32 @printf(ptr, ...)
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) nounwind
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @__gxx_personality_v0(...)

define internal ptr @inner(i32 %way) noinline gc "shadow-stack" {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  store ptr inttoptr (i64 20 to ptr), ptr %root
  call void @collect()
  switch i32 %way, label %return [i32 1, label %throw i32 2, label %jump]
throw:
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
jump:
  call void @longjmp(ptr @buffer, i32 1)
  unreachable
return:
  %moved = load ptr, ptr %root
  ret ptr %moved
}

define void @returns() gc "shadow-stack" {
  %root = alloca ptr
  %unset = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  call void @llvm.gcroot(ptr %unset, ptr @description)
  call void @llvm.gcwrite(ptr inttoptr (i64 10 to ptr), ptr null, ptr %root)
  %result = call ptr @inner(i32 0)
  call void @collect()
  %moved = call ptr @llvm.gcread(ptr null, ptr %root)
  call i32 (ptr, ...) @printf(ptr @format, ptr %result, ptr %moved)
  ret void
}

; Its handler is for another type, and must not run.
define internal void @misses() noinline gc "shadow-stack" personality ptr @__gxx_personality_v0 {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  store ptr inttoptr (i64 30 to ptr), ptr %root
  invoke ptr @inner(i32 1) to label %exit unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr @_ZTIc
  br label %exit
exit:
  ret void
}

define void @catches() gc "shadow-stack" personality ptr @__gxx_personality_v0 {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  store ptr inttoptr (i64 40 to ptr), ptr %root
  invoke void @misses() to label %exit unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr @_ZTIi
  call void @collect()
  br label %exit
exit:
  ret void
}

define void @catches_without_collector() personality ptr @__gxx_personality_v0 {
  invoke void @misses() to label %exit unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %exit
exit:
  ret void
}

define void @jumps() gc "shadow-stack" {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  store ptr inttoptr (i64 50 to ptr), ptr %root
  %again = call i32 @_setjmp(ptr @buffer)
  %is_first = icmp eq i32 %again, 0
  br i1 %is_first, label %first, label %second
first:
  call ptr @inner(i32 2)
  unreachable
second:
  call void @collect()
  ret void
}
