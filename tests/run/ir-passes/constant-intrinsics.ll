; The program links only if the call behind the test is gone. Its result comes through a phi that loses an edge.
; EXIT: 17

declare void @never_defined()

define i32 @main(i32 %count) {
entry:
  %buffer = alloca [17 x i8]
  %size = call i32 @llvm.objectsize.i32.p0(ptr %buffer, i1 false, i1 true, i1 false)
  %known = call i1 @llvm.is.constant.i32(i32 %count)
  %code = select i1 %known, i32 1, i32 2
  switch i32 %code, label %done [ i32 1, label %bad  i32 2, label %done ]
bad:
  call void @never_defined()
  br label %done
done:
  %result = phi i32 [ %size, %entry ], [ %size, %entry ], [ 0, %bad ]
  ret i32 %result
}
