; Clauses are tried in order, a clean-up on the way runs, and a call between two invokes passes its exception on.
; REQUIRES: g++
; LINK: -lstdc++
; ALLOCATORS: basic pbqp ion
; OUT: clean-up 0
; OUT: returned 0
; OUT: clean-up 1
; OUT: int 1
; OUT: clean-up 2
; OUT: long 2
; OUT: clean-up 3
; OUT: other 3
; OUT: plain call 1

@_ZTIi = external constant ptr
@_ZTIl = external constant ptr
@_ZTIc = external constant ptr
@types = private constant [3 x ptr] [ptr @_ZTIi, ptr @_ZTIl, ptr @_ZTIc]
@format = private constant [7 x i8] c"%s %d\0A\00"
@cleanup = private constant [9 x i8] c"clean-up\00"
@returned = private constant [9 x i8] c"returned\00"
@int = private constant [4 x i8] c"int\00"
@long = private constant [5 x i8] c"long\00"
@other = private constant [6 x i8] c"other\00"
@plain = private constant [11 x i8] c"plain call\00"

declare i32 @printf(ptr, ...) nounwind
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()

define void @throw(i32 %kind) {
  %is_none = icmp eq i32 %kind, 0
  br i1 %is_none, label %none, label %some
none:
  ret void
some:
  %index = sub i32 %kind, 1
  %entry = getelementptr ptr, ptr @types, i32 %index
  %type = load ptr, ptr %entry
  %object = call ptr @__cxa_allocate_exception(i64 8)
  store i32 %kind, ptr %object
  call void @__cxa_throw(ptr %object, ptr %type, ptr null)
  unreachable
}

define void @clean_up(i32 %kind) personality ptr @__gxx_personality_v0 {
  invoke void @throw(i32 %kind) to label %done unwind label %pad
done:
  call i32 (ptr, ...) @printf(ptr @format, ptr @cleanup, i32 %kind)
  ret void
pad:
  %thrown = landingpad { ptr, i32 } cleanup
  call i32 (ptr, ...) @printf(ptr @format, ptr @cleanup, i32 %kind)
  resume { ptr, i32 } %thrown
}

define void @catch(i32 %kind) nounwind personality ptr @__gxx_personality_v0 {
  invoke void @clean_up(i32 %kind) to label %done unwind label %pad
done:
  call i32 (ptr, ...) @printf(ptr @format, ptr @returned, i32 %kind)
  ret void
pad:
  %thrown = landingpad { ptr, i32 } catch ptr @_ZTIl catch ptr @_ZTIi catch ptr null
  %exception = extractvalue { ptr, i32 } %thrown, 0
  %selector = extractvalue { ptr, i32 } %thrown, 1
  %int = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
  %long = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIl)
  %is_int = icmp eq i32 %selector, %int
  %is_long = icmp eq i32 %selector, %long
  %unless_int = select i1 %is_long, ptr @long, ptr @other
  %name = select i1 %is_int, ptr @int, ptr %unless_int
  %object = call ptr @__cxa_begin_catch(ptr %exception)
  %value = load i32, ptr %object
  call i32 (ptr, ...) @printf(ptr @format, ptr %name, i32 %value)
  call void @__cxa_end_catch()
  ret void
}

define void @between() personality ptr @__gxx_personality_v0 {
  invoke void @throw(i32 0) to label %middle unwind label %pad
middle:
  call void @throw(i32 1)
  invoke void @throw(i32 0) to label %done unwind label %pad
done:
  ret void
pad:
  landingpad { ptr, i32 } catch ptr null
  ret void
}

define i32 @main() personality ptr @__gxx_personality_v0 {
  call void @catch(i32 0)
  call void @catch(i32 1)
  call void @catch(i32 2)
  call void @catch(i32 3)
  invoke void @between() to label %done unwind label %pad
done:
  ret i32 1
pad:
  landingpad { ptr, i32 } catch ptr @_ZTIi
  call i32 (ptr, ...) @printf(ptr @format, ptr @plain, i32 1)
  ret i32 0
}
