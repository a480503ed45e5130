; Branches on each kind of test, which become conditional moves, and sums that are rearranged.
; FLAGS: -enable-pass=early-ifcvt,machine-combiner,lrshrink
; OUT: 5 12 -3 -4 3 -2
; OUT: 10 8 -8 14

@six = private constant [25 x i8] c"%ld %ld %ld %ld %ld %ld\0A\00"
@four = private constant [21 x i8] c"%.0f %.0f %.0f %.0f\0A\00"
declare i32 @printf(ptr, ...)

define i64 @by_zero(i32 %word, i64 %x) noinline {
entry:
  %is_zero = icmp eq i32 %word, 0
  br i1 %is_zero, label %side, label %join
side:
  %y = xor i64 %x, 9
  br label %join
join:
  %result = phi i64 [ %y, %side ], [ %x, %entry ]
  ret i64 %result
}

define i64 @by_word_sign(i32 %word, i64 %x) noinline {
  %is_negative = icmp slt i32 %word, 0
  br i1 %is_negative, label %one, label %other
one:
  %y = sub i64 0, %x
  br label %join
other:
  %z = xor i64 %x, -1
  br label %join
join:
  %result = phi i64 [ %y, %one ], [ %z, %other ]
  ret i64 %result
}

define i64 @by_sign(i64 %x) noinline {
entry:
  %is_negative = icmp slt i64 %x, 0
  br i1 %is_negative, label %side, label %join
side:
  %y = ashr i64 %x, 1
  br label %join
join:
  %result = phi i64 [ %y, %side ], [ %x, %entry ]
  ret i64 %result
}

define double @sum(double %a, double %b, double %c, double %d) noinline {
  %1 = fadd fast double %a, %b
  %2 = fadd fast double %1, %c
  %3 = fadd fast double %2, %d
  ret double %3
}

; Gives `product - c`, `c - product` and `product + c`.
define void @terms(double %a, double %b, double %c, ptr %out) noinline {
  %product = fmul contract double %a, %b
  %minus = fsub contract double %product, %c
  %from = fsub contract double %c, %product
  %plus = fadd contract double %product, %c
  %second = getelementptr double, ptr %out, i64 1
  %third = getelementptr double, ptr %out, i64 2
  store double %minus, ptr %out
  store double %from, ptr %second
  store double %plus, ptr %third
  ret void
}

define i32 @main() {
  %a = call i64 @by_zero(i32 0, i64 12)
  %b = call i64 @by_zero(i32 1, i64 12)
  %c = call i64 @by_word_sign(i32 -2147483648, i64 3)
  %d = call i64 @by_word_sign(i32 2147483647, i64 3)
  %e = call i64 @by_sign(i64 3)
  %f = call i64 @by_sign(i64 -4)
  call i32 (ptr, ...) @printf(ptr @six, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f)

  %out = alloca [3 x double]
  %sum = call double @sum(double 1.0, double 2.0, double 3.0, double 4.0)
  call void @terms(double 2.0, double 5.5, double 3.0, ptr %out)
  %all = load [3 x double], ptr %out
  %minus = extractvalue [3 x double] %all, 0
  %from = extractvalue [3 x double] %all, 1
  %plus = extractvalue [3 x double] %all, 2
  call i32 (ptr, ...) @printf(ptr @four, double %sum, double %minus, double %from, double %plus)
  ret i32 0
}
