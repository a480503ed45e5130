; RUN: -O2 -relocation-model=pic
@table = dso_local global [16 x i32] zeroinitializer

; CHECK-LABEL: element:
; CHECK: movl 12(%rdi,%rsi,4), %eax
define i32 @element(ptr %base, i64 %index) {
  %next = add i64 %index, 3
  %address = getelementptr i32, ptr %base, i64 %next
  %value = load i32, ptr %address
  ret i32 %value
}

; CHECK-LABEL: field_of_24_bytes:
; CHECK: leaq (%rsi,%rsi,2), [[INDEX:%r..]]
; CHECK-NEXT: movq 16(%rdi,[[INDEX]],8), %rax
define i64 @field_of_24_bytes(ptr %base, i64 %index) {
  %address = getelementptr [3 x i64], ptr %base, i64 %index, i64 2
  %value = load i64, ptr %address
  ret i64 %value
}

; The instruction pointer takes no index.
; CHECK-LABEL: global_element:
; CHECK: leaq {{.*}}table{{.*}}(%rip), [[BASE:%r..]]
; CHECK-NEXT: movl ([[BASE]],%rdi,4), %eax
define i32 @global_element(i64 %index) {
  %address = getelementptr i32, ptr @table, i64 %index
  %value = load i32, ptr %address
  ret i32 %value
}

; CHECK-LABEL: three_terms:
; CHECK: leal 7({{%r.i,%r.i}},2), %eax
define i32 @three_terms(i32 %left, i32 %right) {
  %twice = shl i32 %right, 1
  %sum = add i32 %left, %twice
  %result = add i32 %sum, 7
  ret i32 %result
}

; CHECK-LABEL: count:
; CHECK: incl (%rdi)
define void @count(ptr %counter) {
  %old = load i32, ptr %counter
  %new = add i32 %old, 1
  store i32 %new, ptr %counter
  ret void
}

; CHECK-LABEL: count_volatile:
; CHECK: movl (%rdi), [[OLD:%e..]]
; CHECK: movl [[OLD]], (%rdi)
define void @count_volatile(ptr %counter) {
  %old = load volatile i32, ptr %counter
  %new = add i32 %old, 1
  store volatile i32 %new, ptr %counter
  ret void
}
