; Checks for null that have become faults: the handler goes on where .llvm_faultmaps says. At -O0 they stay branches.
; ALLOCATORS: basic pbqp ion
; FLAGS: -enable-implicit-null-checks
; OUT: 9 -3
; OUT: 0 -4, stored 5
; OUT: 12 -5
; OUT: 15 -6
; OUT: each entry of the map was used

; Lets the helper find the map, if there is one.
module asm ".weak __LLVM_FaultMaps"

declare i64 @twice(i64)

define i64 @load(ptr %p, i64 %x) {
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %null, label %access, !make.implicit !{}
access:
  %field = getelementptr i8, ptr %p, i64 8
  %value = load atomic i64, ptr %field unordered, align 8
  %sum = add i64 %value, %x
  ret i64 %sum
null:
  %negated = sub i64 0, %x
  ret i64 %negated
}

define i64 @store(ptr %p, i64 %x) {
  %exists = icmp ne ptr %p, null
  br i1 %exists, label %access, label %null, !make.implicit !{}
access:
  store i64 %x, ptr %p
  ret i64 0
null:
  %negated = sub i64 0, %x
  ret i64 %negated
}

define i64 @framed(ptr %p, i64 %x) {
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %null, label %access, !make.implicit !{}
access:
  %value = load i64, ptr %p
  %doubled = call i64 @twice(i64 %value)
  %sum = add i64 %doubled, %x
  ret i64 %sum
null:
  %negated = sub i64 0, %x
  ret i64 %negated
}

; The store must not happen for null, nor may the load go before it.
define i64 @behind_store(ptr %p, i64 %x, ptr %other) {
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %null, label %access, !make.implicit !{}
access:
  store i64 %x, ptr %other
  %value = load i64, ptr %p
  ret i64 %value
null:
  %negated = sub i64 0, %x
  ret i64 %negated
}
