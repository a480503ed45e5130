; Each kind of definition binds as it should against those of another compiler.
; OUT: early
; OUT: late
; OUT: weak 20, merged 1, common 5, missing 0, alias 12, chosen 7, table 3, prefix 42
; OUT: end

$merged = comdat any

@weak = weak global i32 10
@merged = linkonce_odr global i32 1, comdat
@common = common global i32 0
@missing = extern_weak global i32
@pair = hidden global [2 x i32] [i32 11, i32 12]
@second = alias i32, getelementptr (i32, ptr @pair, i64 1)
@one = internal constant i32 1, section "table", align 4
@two = internal constant i32 2, section "table", align 4
@llvm.used = appending global [2 x ptr] [ptr @one, ptr @two], section "llvm.metadata"
@chosen = ifunc i32 (), ptr @choose

@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @late, ptr @merged }, { i32, ptr, ptr } { i32 200, ptr @early, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @end, ptr null }]
@early.text = private unnamed_addr constant [6 x i8] c"early\00"
@late.text = private unnamed_addr constant [5 x i8] c"late\00"
@end.text = private unnamed_addr constant [4 x i8] c"end\00"

declare i32 @puts(ptr)

define internal void @early() {
  call i32 @puts(ptr @early.text)
  ret void
}

define internal void @late() section ".text.startup" {
  call i32 @puts(ptr @late.text)
  ret void
}

define private void @end() {
  call i32 @puts(ptr @end.text)
  ret void
}

define internal ptr @choose() {
  ret ptr @seven
}

define internal i32 @seven() {
  ret i32 7
}

define i32 @read_weak() {
  %value = load i32, ptr @weak
  ret i32 %value
}

define protected i32 @read_common() {
  %value = load i32, ptr @common
  ret i32 %value
}

define ptr @missing_address() prefix i32 42 {
  ret ptr @missing
}
