; A `noalias` scope begins anew whenever its declaration runs. Each function stores through %q in one run of the scope
; and loads through %p in the next, so the two may be one address.

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

; RUN: -passes=loop-rotate,gvn
; CHECK-LABEL: @declared_in_header(
; CHECK: store i32 7
; CHECK-NOT: ret
; CHECK: load i32, ptr %p
define i32 @declared_in_header(ptr %p, ptr %q, ptr %other, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %from = phi ptr [ %other, %entry ], [ %p, %body ]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %x = load i32, ptr %from, !alias.scope !2
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  store i32 0, ptr %p
  store i32 7, ptr %q, !noalias !2
  %next = add i32 %i, 1
  br label %test
exit:
  ret i32 %x
}

; RUN: -passes=loop-unroll,simplifycfg,gvn
; CHECK-LABEL: @read_after_exit(
; CHECK: store i32 7
; CHECK-NOT: ret
; CHECK: load i32, ptr %p
define i32 @read_after_exit(ptr %p, ptr %q) {
entry:
  store i32 1, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %more = icmp slt i32 %i, 1
  br i1 %more, label %body, label %exit
body:
  store i32 7, ptr %q, !noalias !2
  %next = add i32 %i, 1
  br label %loop
exit:
  %x = load i32, ptr %p, !alias.scope !2
  ret i32 %x
}

; RUN: -passes=loop-deletion,gvn
; CHECK-LABEL: @declared_in_dead_loop(
; CHECK-NOT: %again
; CHECK: store i32 7
; CHECK-NOT: ret i32 1
define i32 @declared_in_dead_loop(ptr %p, ptr %q, i32 %n) {
entry:
  store i32 1, ptr %p
  br label %outer
outer:
  %more = phi i1 [ true, %entry ], [ false, %body ]
  br label %loop
loop:
  %i = phi i32 [ 0, %outer ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %after
after:
  br i1 %more, label %body, label %exit
body:
  store i32 7, ptr %q, !noalias !2
  br label %outer
exit:
  %x = load i32, ptr %p, !alias.scope !2
  ret i32 %x
}

; RUN: -passes='early-cse<memssa>'
; CHECK-LABEL: @known_before_loop(
; CHECK: store i32 7
; CHECK: load i32, ptr %p
; CHECK-NEXT: call i32 @read(
declare i32 @read(ptr) memory(argmem: read)
define i32 @known_before_loop(ptr %p, ptr %q) {
entry:
  store i32 1, ptr %p
  %first = call i32 @read(ptr %p)
  br label %loop
loop:
  %more = phi i1 [ true, %entry ], [ false, %body ]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  br i1 %more, label %body, label %exit
body:
  store i32 7, ptr %q, !noalias !2
  br label %loop
exit:
  %x = load i32, ptr %p, !alias.scope !2
  %y = call i32 @read(ptr %p), !alias.scope !2
  %sum = add i32 %x, %y
  ret i32 %sum
}
