; A definition that another module provides may take the addresses of its blocks.
; RUN: -passes=elim-avail-extern
; CHECK: @targets = internal constant [2 x ptr] zeroinitializer
; CHECK: call i32 @dispatch(i64 %index)
; CHECK: declare i32 @dispatch(i64)

; RUN: -O2
; CHECK-NOT: @targets
; CHECK: call i32 @dispatch(i64 %index)

@targets = internal constant [2 x ptr] [ptr blockaddress(@dispatch, %first), ptr blockaddress(@dispatch, %second)]

define i32 @caller(i64 %index) {
  %result = call i32 @dispatch(i64 %index)
  ret i32 %result
}

define available_externally i32 @dispatch(i64 %index) {
  %entry = getelementptr ptr, ptr @targets, i64 %index
  %target = load ptr, ptr %entry
  indirectbr ptr %target, [label %first, label %second]
first:
  ret i32 1
second:
  ret i32 2
}
