; RUN: -passes=gvn
@table = constant [2 x i32] [i32 10, i32 20]
declare void @use(...) memory(inaccessiblemem: readwrite)
declare void @anything()
declare noalias ptr @calloc(i64, i64) allockind("alloc,zeroed") memory(inaccessiblemem: readwrite)

; A pointer keeps its own object, and a zero its sign.
; CHECK-LABEL: @equalities(
; CHECK: @use(i32 8, i1 false, ptr %q, double %d)
; CHECK: @use(i32 3)
define void @equalities(i32 %x, ptr %p, ptr %q, double %d) {
  %a = icmp eq i32 %x, 7
  %b = icmp eq ptr %p, %q
  %c = fcmp oeq double %d, 0.0
  %ab = and i1 %a, %b
  %all = select i1 %ab, i1 %c, i1 false
  br i1 %all, label %then, label %else
then:
  %next = add i32 %x, 1
  %differ = icmp ne ptr %p, %q
  call void (...) @use(i32 %next, i1 %differ, ptr %q, double %d)
  ret void
else:
  switch i32 %x, label %end [i32 3, label %three]
three:
  call void (...) @use(i32 %x)
  br label %end
end:
  ret void
}

; CHECK-LABEL: @sources(
; CHECK: @use(i8 2, i16 257, i32 20, i32 0, i32 %x)
define void @sources(ptr noalias %p, ptr noalias %q, ptr noalias %r, ptr noalias %s, ptr noalias %t, i32 %x) {
  store i32 513, ptr %p
  call void @llvm.memset.p0.i64(ptr %q, i8 1, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %r, ptr @table, i64 8, i1 false)
  %zeros = call ptr @calloc(i64 1, i64 4)
  store i32 %x, ptr %s
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %s, i64 8, i1 false)
  store i32 0, ptr %s
  %p1 = getelementptr i8, ptr %p, i64 1
  %r4 = getelementptr i8, ptr %r, i64 4
  %a = load i8, ptr %p1
  %b = load i16, ptr %q
  %c = load i32, ptr %r4
  %d = load i32, ptr %zeros
  %e = load i32, ptr %t
  call void (...) @use(i8 %a, i16 %b, i32 %c, i32 %d, i32 %e)
  ret void
}

; CHECK-LABEL: @translated(
; CHECK-NOT: load
; CHECK: phi i32 [ 1, %then ], [ 2, %else ]
; CHECK-NEXT: ret
define i32 @translated(i1 %c, ptr %p, i64 %i, i64 %j) {
  br i1 %c, label %then, label %else
then:
  %a = getelementptr i32, ptr %p, i64 %i
  store i32 1, ptr %a
  br label %join
else:
  %b = getelementptr i32, ptr %p, i64 %j
  store i32 2, ptr %b
  br label %join
join:
  %k = phi i64 [%i, %then], [%j, %else]
  %element = getelementptr i32, ptr %p, i64 %k
  %result = load i32, ptr %element
  ret i32 %result
}

; CHECK-LABEL: @partial(
; CHECK: call void @anything
; CHECK-NEXT: load i32, ptr %p
; CHECK: phi i32
; CHECK-NEXT: ret
define i32 @partial(i1 %c, ptr %p) {
  store i32 1, ptr %p
  br i1 %c, label %then, label %join
then:
  call void @anything()
  br label %join
join:
  %result = load i32, ptr %p
  ret i32 %result
}

; The call may not return, and the address may then be invalid.
; CHECK-LABEL: @guarded(
; CHECK: call void (...) @use()
; CHECK-NEXT: load
define i32 @guarded(i1 %c, ptr %p) {
  br i1 %c, label %then, label %join
then:
  store i32 1, ptr %p
  br label %join
join:
  call void (...) @use()
  %result = load i32, ptr %p
  ret i32 %result
}

; CHECK-LABEL: @carried(
; CHECK: load i32, ptr %p
; CHECK: loop:
; CHECK-NOT: load
define void @carried(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %next = add i64 %i, 1
  %from = getelementptr i32, ptr %p, i64 %i
  %to = getelementptr i32, ptr %p, i64 %next
  %old = load i32, ptr %from
  %new = mul i32 %old, 3
  store i32 %new, ptr %to
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; A scope holds within one iteration, so the store may hit the next load.
; CHECK-LABEL: @scoped(
; CHECK: scope.decl
; CHECK-NEXT: load i32, ptr %p
define void @scoped(ptr %p, ptr %start) {
entry:
  br label %loop
loop:
  %q = phi ptr [%start, %entry], [%next, %loop]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %x = load i32, ptr %p, !alias.scope !2
  store i32 %x, ptr %q, !noalias !2
  %next = getelementptr i32, ptr %q, i32 %x
  br label %loop
}

; CHECK-LABEL: @acquired(
; CHECK: load atomic
; CHECK-NEXT: load i32, ptr %p
define i32 @acquired(ptr %p) {
  store i32 1, ptr %p
  %flag = getelementptr i32, ptr %p, i64 1
  %set = load atomic i32, ptr %flag acquire, align 4
  %result = load i32, ptr %p
  ret i32 %result
}

; CHECK-LABEL: @quotient(
; CHECK: sdiv i32 %z, %y
; CHECK: %early = sdiv i32 %x, %y
; CHECK: join:
; CHECK-NOT: sdiv
define i32 @quotient(i1 %c, i32 %x, i32 %y, i32 %z) {
entry:
  br i1 %c, label %then, label %join
then:
  %early = sdiv exact i32 %x, %y
  call void (...) @use(i32 %early)
  br label %join
join:
  %dividend = phi i32 [%x, %then], [%z, %entry]
  %late = sdiv i32 %dividend, %y
  ret i32 %late
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

; RUN: -passes='gvn<no-pre;no-load-pre>'
; CHECK-LABEL: @partial(
; CHECK: join:
; CHECK-NEXT: load
; CHECK-LABEL: @quotient(
; CHECK: %late = sdiv
