; Counts the primes below a million with the sieve of Eratosthenes.

@is_composite = internal global [1000000 x i8] zeroinitializer
@format = private constant [33 x i8] c"There are %d primes below %lld.\0A\00"

declare i32 @printf(ptr, ...)

define internal void @strike_multiples(i64 %prime, i64 %limit) {
entry:
  %square = mul i64 %prime, %prime
  br label %test

test:
  %multiple = phi i64 [ %square, %entry ], [ %next, %strike ]
  %is_inside = icmp ult i64 %multiple, %limit
  br i1 %is_inside, label %strike, label %done

strike:
  %mark = getelementptr i8, ptr @is_composite, i64 %multiple
  store i8 1, ptr %mark
  %next = add i64 %multiple, %prime
  br label %test

done:
  ret void
}

define i32 @main() {
entry:
  br label %look

look:
  %number = phi i64 [ 2, %entry ], [ %next, %advance ]
  %count = phi i32 [ 0, %entry ], [ %total, %advance ]
  %mark = getelementptr i8, ptr @is_composite, i64 %number
  %marked = load i8, ptr %mark
  %is_prime = icmp eq i8 %marked, 0
  br i1 %is_prime, label %found, label %advance

found:
  call void @strike_multiples(i64 %number, i64 1000000)
  %more = add i32 %count, 1
  br label %advance

advance:
  %total = phi i32 [ %count, %look ], [ %more, %found ]
  %next = add i64 %number, 1
  %is_last = icmp eq i64 %next, 1000000
  br i1 %is_last, label %report, label %look

report:
  call i32 (ptr, ...) @printf(ptr @format, i32 %total, i64 %next)
  ret i32 0
}
