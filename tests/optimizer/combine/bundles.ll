; What a bundle names is no argument: it is neither assumed, nor a bound of a minimum.
; RUN: -passes=instcombine
; RUN: -passes=constraint-elimination

; CHECK-LABEL: @not_assumed(
; CHECK: ret i1 %asked
define i1 @not_assumed(i32 %x) {
  %named = icmp ult i32 %x, 10
  call void @llvm.assume(i1 true) [ "noundef"(i1 %named) ]
  %asked = icmp ult i32 %x, 20
  ret i1 %asked
}

; CHECK-LABEL: @no_bound(
; CHECK: call void @use(i1 %asked)
define void @no_bound(i32 %x, i32 %y, i32 %z) {
  %least = call i32 @llvm.umin.i32(i32 %x, i32 %y) [ "note"(i32 %z) ]
  %is_small = icmp ult i32 %least, 100
  br i1 %is_small, label %small, label %done
small:
  %asked = icmp ugt i32 %least, %z
  call void @use(i1 %asked)
  br label %done
done:
  ret void
}

declare void @use(i1)
