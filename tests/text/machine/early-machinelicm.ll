; RUN: -O3

declare void @use(i64)

; CHECK-LABEL: wide_constant:
; CHECK: movabsq
; CHECK: [[LOOP:\.LBB[0-9_]+]]:
; CHECK-NOT: movabsq
; CHECK: jne [[LOOP]]
define i64 @wide_constant(i64 %start) {
entry:
  br label %loop
loop:
  %hash = phi i64 [ %start, %entry ], [ %next, %loop ]
  %next = mul i64 %hash, 1099511628211
  %again = icmp ne i64 %next, 1
  br i1 %again, label %loop, label %done
done:
  ret i64 %next
}

; An argument would have to be copied in each iteration anyway.
; CHECK-LABEL: argument:
; CHECK: {{\.LBB[0-9_]+}}:
; CHECK: movabsq $1099511628211, %rdi
define void @argument() {
entry:
  br label %loop
loop:
  call void @use(i64 1099511628211)
  br label %loop
}

; CHECK-LABEL: changing_memory:
; CHECK: {{\.LBB[0-9_]+}}:
; CHECK: (%rdi)
define void @changing_memory(ptr %from, ptr %to) {
entry:
  br label %loop
loop:
  %value = load i32, ptr %from
  %more = add i32 %value, 1
  store i32 %more, ptr %to
  br label %loop
}

; CHECK-LABEL: choice_with_its_compare:
; CHECK: cmp
; CHECK: cmov
; CHECK: .LBB
; CHECK-NOT: cmp
; CHECK: jmp
define void @choice_with_its_compare(ptr %to, i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %least = call i32 @llvm.umin.i32(i32 %a, i32 %b)
  store volatile i32 %least, ptr %to
  br label %loop
}
