; A filter lets the types that it lists pass, and takes all others with a negative selector.
; REQUIRES: g++
; LINK: -lstdc++
; ALLOCATORS: basic pbqp ion
; OUT: 7 -1 -1

@_ZTIi = external constant ptr
@_ZTIl = external constant ptr
@_ZTIc = external constant ptr
@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)

define i32 @filter(ptr %type, i1 %lists_none) personality ptr @__gxx_personality_v0 {
entry:
  %object = call ptr @__cxa_allocate_exception(i64 8)
  br i1 %lists_none, label %none, label %two
none:
  invoke void @__cxa_throw(ptr %object, ptr %type, ptr null) to label %never unwind label %none_pad
two:
  invoke void @__cxa_throw(ptr %object, ptr %type, ptr null) to label %never unwind label %two_pad
never:
  unreachable
none_pad:
  %first = landingpad { ptr, i32 } filter [0 x ptr] zeroinitializer
  br label %taken
two_pad:
  %second = landingpad { ptr, i32 } filter [2 x ptr] [ptr @_ZTIl, ptr @_ZTIi]
  br label %taken
taken:
  %thrown = phi { ptr, i32 } [ %first, %none_pad ], [ %second, %two_pad ]
  %selector = extractvalue { ptr, i32 } %thrown, 1
  %sign = ashr i32 %selector, 31
  ret i32 %sign
}

define i32 @try(ptr %type, i1 %lists_none) personality ptr @__gxx_personality_v0 {
  %sign = invoke i32 @filter(ptr %type, i1 %lists_none) to label %done unwind label %pad
done:
  ret i32 %sign
pad:
  landingpad { ptr, i32 } catch ptr null
  ret i32 7
}

define i32 @main() {
  %listed = call i32 @try(ptr @_ZTIi, i1 false)
  %unlisted = call i32 @try(ptr @_ZTIc, i1 false)
  %empty = call i32 @try(ptr @_ZTIi, i1 true)
  call i32 (ptr, ...) @printf(ptr @format, i32 %listed, i32 %unlisted, i32 %empty)
  ret i32 0
}
