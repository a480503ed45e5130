; RUN: -passes=constraint-elimination
declare void @use(...)

; CHECK-LABEL: @chain(
; CHECK: @use(i1 true, i1 true, i1 %too_far, i1 %signed, i64 %i)
define void @chain(i64 %i, i64 %n, i64 %length) {
entry:
  %below = icmp ult i64 %i, %n
  %fits = icmp ule i64 %n, %length
  %both = and i1 %below, %fits
  br i1 %both, label %inside, label %done
inside:
  %in_bounds = icmp ult i64 %i, %length
  %next = add i64 %i, 1
  %next_fits = icmp ule i64 %next, %length
  %too_far = icmp ult i64 %next, %length
  %signed = icmp slt i64 %i, %length
  %least = call i64 @llvm.umin.i64(i64 %length, i64 %i)
  call void (...) @use(i1 %in_bounds, i1 %next_fits, i1 %too_far, i1 %signed, i64 %least)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @counter(
; CHECK: @use(i1 true)
define void @counter(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %body]
  %is_done = icmp eq i64 %i, %n
  br i1 %is_done, label %done, label %body
body:
  %in_bounds = icmp ult i64 %i, %n
  call void (...) @use(i1 %in_bounds)
  %next = add i64 %i, 1
  br label %loop
done:
  ret void
}

; The counter may start past its bound, and wrap.
; CHECK-LABEL: @unknown_start(
; CHECK: @use(i1 %in_bounds)
define void @unknown_start(i64 %start, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [%start, %entry], [%next, %body]
  %is_done = icmp eq i64 %i, %n
  br i1 %is_done, label %done, label %body
body:
  %in_bounds = icmp ult i64 %i, %n
  call void (...) @use(i1 %in_bounds)
  %next = add i64 %i, 1
  br label %loop
done:
  ret void
}

; The sum may be poison, so its flag says nothing of `%x`.
; CHECK-LABEL: @poison_teaches_nothing(
; CHECK: @use(i1 {{.*}}, i1 %second)
define void @poison_teaches_nothing(i8 %x, i8 %y) {
entry:
  %differ = icmp ult i8 %y, %x
  br i1 %differ, label %inside, label %done
inside:
  %sum = add nuw i8 %x, 200
  %first = icmp ult i8 %sum, %y
  %second = icmp ult i8 %x, 100
  call void (...) @use(i1 %first, i1 %second)
  br label %done
done:
  ret void
}
