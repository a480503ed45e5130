; Every user of a frozen value sees the same bits, however it came to be undefined.
; EXIT: 0

@seen = global i64 0

; Leaves other bits in the register of its argument.
define void @note(i64 %value) noinline {
  %old = load i64, ptr @seen
  %new = xor i64 %old, %value
  store i64 %new, ptr @seen
  %next = add i64 %value, 1
  call void @ignore(i64 %next)
  ret void
}

define void @ignore(i64 %value) noinline {
  ret void
}

define void @through_phi(i1 %again) noinline {
entry:
  br label %loop
loop:
  %undefined = phi i128 [ undef, %entry ], [ %undefined, %loop ]
  %low = trunc i128 %undefined to i64
  %frozen = freeze i64 %low
  call void @note(i64 %frozen)
  call void @note(i64 %frozen)
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @through_lane(<2 x i64> %vector) noinline {
  %outside = extractelement <2 x i64> %vector, i32 7
  %frozen = freeze i64 %outside
  call void @note(i64 %frozen)
  call void @note(i64 %frozen)
  ret void
}

define i32 @main() {
  call void @through_phi(i1 false)
  %first = load volatile i64, ptr @seen
  call void @through_lane(<2 x i64> <i64 1, i64 2>)
  %second = load volatile i64, ptr @seen
  %either = or i64 %first, %second
  %differs = icmp ne i64 %either, 0
  %status = zext i1 %differs to i32
  ret i32 %status
}
