; A variable may be named without llvm.threadlocal.address: in a phi, and inside any constant.
; FLAGS: -emulated-tls
; OUT: 2 3 1 3 0 9
@format = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"
@numbers = thread_local global [3 x i32] [i32 1, i32 2, i32 3]
@shared = common thread_local global i32 0
@0 = private thread_local global i32 9
@llvm.used = appending global [1 x ptr] [ptr @shared], section "llvm.metadata"
declare i32 @printf(ptr, ...)

define i32 @choose(i32 %which) {
entry:
  switch i32 %which, label %other [i32 0, label %join i32 1, label %join]
other:
  br label %join
join:
  %address = phi ptr [getelementptr (i32, ptr @numbers, i64 1), %entry], [getelementptr (i32, ptr @numbers, i64 1), %entry],
                     [getelementptr (i32, ptr @numbers, i64 2), %other]
  %value = load i32, ptr %address
  ret i32 %value
}

define i32 @main() {
  %a = call i32 @choose(i32 1)
  %b = call i32 @choose(i32 2)
  %in_vector = extractelement <2 x ptr> <ptr @numbers, ptr @numbers>, i32 1
  %c = load i32, ptr %in_vector
  %in_struct = extractvalue {i8, [1 x ptr]} {i8 1, [1 x ptr] [ptr getelementptr (i8, ptr @numbers, i64 8)]}, 1, 0
  %d = load i32, ptr %in_struct
  %e = load i32, ptr @shared
  %f = load i32, ptr @0
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f)
  ret i32 0
}
