; What the selector folds keeps its meaning: upper bits that are undefined, memory that changes between a load and its
; user, and flags that are spoilt between a sum and its test.
; OUT: 89abcdef
; OUT: 100000005
; OUT: 8
; OUT: 1
; OUT: 2a
; OUT: ffffffffffffff9a
; OUT: 7
@format = private constant [5 x i8] c"%lx\0A\00"
@word = global i64 3
declare i32 @printf(ptr, ...)

define void @print(i64 %value) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  ret void
}

; One input of the phi is only the low half of a register.
define i64 @through_phi(i64 %wide, i32 %count) noinline {
entry:
  %start = trunc i64 %wide to i32
  br label %loop
loop:
  %value = phi i32 [%start, %entry], [%next, %loop]
  %left = phi i32 [%count, %entry], [%fewer, %loop]
  %next = add i32 %value, 1
  %fewer = add i32 %left, -1
  %is_done = icmp eq i32 %fewer, 0
  br i1 %is_done, label %done, label %loop
done:
  %result = zext i32 %value to i64
  ret i64 %result
}

define i64 @wrapping_index(i64 %base, i32 %index) noinline {
  %sum = add i32 %index, 6
  %wide = zext i32 %sum to i64
  %result = add i64 %base, %wide
  ret i64 %result
}

define i64 @update_around_store(ptr %one, ptr %other) noinline {
  %old = load i64, ptr %one
  store i64 100, ptr %other
  %new = add i64 %old, 5
  store i64 %new, ptr %one
  %result = load i64, ptr %other
  ret i64 %result
}

define i64 @test_before_store(ptr %one, ptr %other) noinline {
  %old = load i64, ptr %one
  %bit = and i64 %old, 8
  store i64 0, ptr %other
  %is_set = icmp ne i64 %bit, 0
  %result = zext i1 %is_set to i64
  ret i64 %result
}

; The sum overflows, so its flags do not say whether it is positive.
define i64 @overflowing_sum(i32 %left, i32 %right) noinline {
  %sum = add i32 %left, %right
  %is_positive = icmp sgt i32 %sum, 0
  %result = select i1 %is_positive, i64 17, i64 42
  ret i64 %result
}

define i64 @middle_byte(ptr %address) noinline {
  %whole = load i64, ptr %address
  store i64 0, ptr %address
  %shifted = lshr i64 %whole, 24
  %byte = trunc i64 %shifted to i8
  %result = sext i8 %byte to i64
  ret i64 %result
}

define i64 @narrow_shift(i8 %value, i8 %amount) noinline {
  %negated = sub i8 0, %value
  %masked = and i8 %amount, 7
  %shifted = lshr i8 %negated, %masked
  %result = zext i8 %shifted to i64
  ret i64 %result
}

define i32 @main() {
  %1 = call i64 @through_phi(i64 u0x123456789abcdef, i32 1)
  call void @print(i64 %1)
  %2 = call i64 @wrapping_index(i64 u0x100000000, i32 -1)
  call void @print(i64 %2)
  %3 = call i64 @update_around_store(ptr @word, ptr @word)
  call void @print(i64 %3)
  %4 = call i64 @test_before_store(ptr @word, ptr @word)
  call void @print(i64 %4)
  %5 = call i64 @overflowing_sum(i32 2147483647, i32 1)
  call void @print(i64 %5)
  store i64 u0x123456789abcdef0, ptr @word
  %6 = call i64 @middle_byte(ptr @word)
  call void @print(i64 %6)
  %7 = call i64 @narrow_shift(i8 1, i8 13)
  call void @print(i64 %7)
  ret i32 0
}
