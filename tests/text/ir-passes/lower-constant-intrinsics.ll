; RUN: -O0 -filetype=null -print-after=lower-constant-intrinsics

@table = global [40 x i8] zeroinitializer
@replaceable = weak global [40 x i8] zeroinitializer
declare void @never_defined()
declare void @use(i64, i64, i64, i64, i1)

; CHECK-LABEL: @guarded_call(
; CHECK-NOT: never_defined
; CHECK: ret void
; CHECK-NOT: never_defined
define void @guarded_call(i32 %x) {
entry:
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  %wide = zext i1 %known to i32
  %test = icmp ne i32 %wide, 0
  br i1 %test, label %and, label %join
and:
  %large = icmp sgt i32 %x, 9
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %large, %and ]
  br i1 %both, label %bad, label %done
done:
  ret void
bad:
  call void @never_defined()
  unreachable
}

; CHECK-LABEL: @sizes(
; CHECK: @use(i64 6, i64 40, i64 -1, i64 0, i1 false)
; CHECK-NEXT: br i1 true
define void @sizes(ptr %unknown) {
  %local = alloca [10 x i8]
  %inside = getelementptr i8, ptr %local, i64 4
  %a = call i64 @llvm.objectsize.i64.p0(ptr %inside, i1 false, i1 true, i1 false)
  %b = call i64 @llvm.objectsize.i64.p0(ptr @table, i1 false, i1 true, i1 false)
  %c = call i64 @llvm.objectsize.i64.p0(ptr @replaceable, i1 false, i1 true, i1 false)
  %d = call i64 @llvm.objectsize.i64.p0(ptr %unknown, i1 true, i1 true, i1 false)
  %e = call i1 @llvm.is.constant.p0(ptr @table)
  call void @use(i64 %a, i64 %b, i64 %c, i64 %d, i1 %e)
  br i1 true, label %unrelated, label %unrelated
unrelated:
  ret void
}
