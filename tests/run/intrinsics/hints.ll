; Hints and markers hand their operands on, and leave memory as it is. The program ends in a trap.
; OUT: 5 7 7 3

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"
@note = private constant [1 x i8] zeroinitializer, section "llvm.metadata"
declare i32 @printf(ptr, ...)
declare ptr @signal(i32, ptr)
declare void @exit(i32)

define coldcc i32 @hinted(i32 %number, ptr %place) noinline {
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %place) ]
  call void @llvm.sideeffect()
  call void @llvm.donothing()
  call void (...) @llvm.fake.use(i32 %number)
  call void @llvm.prefetch(ptr null, i32 1, i32 3, i32 1)
  call void @llvm.var.annotation(ptr %place, ptr @note, ptr @note, i32 0, ptr null)
  %expected = call i32 @llvm.expect.with.probability(i32 %number, i32 0, double 0.75)
  %annotated = call i32 @llvm.annotation(i32 %expected, ptr @note, ptr @note, i32 0)
  %allowed = call i1 @llvm.allow.runtime.check(metadata !"check")
  %result = select i1 %allowed, i32 %annotated, i32 0
  ret i32 %result
}

define i32 @read(ptr %inside) noinline {
  %start = call ptr @llvm.ptrmask(ptr %inside, i64 -16)
  %token = call ptr @llvm.invariant.start(i64 4, ptr %start)
  %laundered = call ptr @llvm.launder.invariant.group(ptr %start)
  %stripped = call ptr @llvm.strip.invariant.group(ptr %laundered)
  %annotated = call ptr @llvm.ptr.annotation(ptr %stripped, ptr @note, ptr @note, i32 0, ptr null)
  %value = load i32, ptr %annotated
  call void @llvm.invariant.end(ptr %token, i64 4, ptr %start)
  ret i32 %value
}

define void @on_trap(i32 %signal) {
  call void @exit(i32 0)
  unreachable
}

define i32 @main() {
  %words = alloca [4 x i32], align 16
  %last = getelementptr i32, ptr %words, i64 3
  store i32 3, ptr %last
  call void @llvm.experimental.memset.pattern(ptr %words, i32 7, i64 3, i1 false)
  %number = call coldcc i32 @hinted(i32 5, ptr %words)
  %first = call i32 @read(ptr %last)
  %third.place = getelementptr i32, ptr %words, i64 2
  %third = load i32, ptr %third.place
  %fourth = load i32, ptr %last
  call i32 (ptr, ...) @printf(ptr @format, i32 %number, i32 %first, i32 %third, i32 %fourth)
  ; SIGILL or SIGTRAP, as the target has it.
  call ptr @signal(i32 4, ptr @on_trap)
  call ptr @signal(i32 5, ptr @on_trap)
  call void @llvm.trap()
  ret i32 1
}
