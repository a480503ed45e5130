; An exception that the callee of a patch point throws reaches the landing pad of its `invoke`.
; REQUIRES: g++
; LINK: -lstdc++
; ALLOCATORS: basic pbqp ion
; OUT: caught, with 42

@format = private constant [18 x i8] c"caught, with %ld\0A\00"
@_ZTIi = external constant ptr

declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)
declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)

define void @throw() {
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
}

define i32 @main(i32 %count) personality ptr @__gxx_personality_v0 {
  %wide = zext i32 %count to i64
  %kept = add i64 %wide, 41
  invoke void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, i32 24, ptr @throw, i32 0, i64 %kept)
    to label %returned unwind label %pad
returned:
  ret i32 1
pad:
  landingpad { ptr, i32 } catch ptr null
  call i32 (ptr, ...) @printf(ptr @format, i64 %kept)
  ret i32 0
}
