; Each hook is called once, and the exit hook comes before a call that must be a jump.
; OUT: mcount
; OUT: exit
; OUT: last
@counted = private constant [7 x i8] c"mcount\00"
@exited = private constant [5 x i8] c"exit\00"
@ended = private constant [5 x i8] c"last\00"
declare i32 @puts(ptr)

define void @_mcount(ptr %site) {
  call i32 @puts(ptr @counted)
  ret void
}

define void @__cyg_profile_func_exit(ptr %function, ptr %site) {
  call i32 @puts(ptr @exited)
  ret void
}

define i32 @last() {
  call i32 @puts(ptr @ended)
  ret i32 0
}

define i32 @main() "instrument-function-entry-inlined"="\01_mcount" "instrument-function-exit"="__cyg_profile_func_exit" {
  %status = musttail call i32 @last()
  ret i32 %status
}
