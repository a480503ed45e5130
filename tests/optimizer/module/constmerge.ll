; RUN: -passes=constmerge
; CHECK: @first = private unnamed_addr constant [2 x i8] c"a\00", align 8
; CHECK-NEXT: @distinct = internal constant [2 x i8] c"b\00"
; CHECK-NEXT: @also_distinct = internal constant [2 x i8] c"b\00"
; CHECK-NEXT: @variable = internal unnamed_addr global [2 x i8] c"a\00"
; CHECK-NEXT: @to_first = private unnamed_addr constant ptr @first
; CHECK-NOT: @to_second
; CHECK: call void @use(ptr getelementptr (i8, ptr @first, i64 1), ptr @to_first)

@first = private unnamed_addr constant [2 x i8] c"a\00", align 1
@second = private unnamed_addr constant [2 x i8] c"a\00", align 8
@distinct = internal constant [2 x i8] c"b\00"
@also_distinct = internal constant [2 x i8] c"b\00"
@variable = internal unnamed_addr global [2 x i8] c"a\00"
@to_first = private unnamed_addr constant ptr @first
@to_second = private unnamed_addr constant ptr @second

declare void @use(ptr, ptr)

define void @main() {
  call void @use(ptr getelementptr (i8, ptr @second, i64 1), ptr @to_second)
  ret void
}
