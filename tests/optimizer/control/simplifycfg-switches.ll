; RUN: -passes='simplifycfg<switch-range-to-icmp;switch-to-lookup>'
; CHECK: private unnamed_addr constant [5 x i32] [i32 70, i32 11, i32 -1, i32 900, i32 4]
declare void @effect(i32)

; CHECK-LABEL: @chain(
; CHECK: switch i32 %x, label %done [
; CHECK-NEXT: i32 1, label %one
; CHECK-NEXT: i32 7, label %seven
define void @chain(i32 %x) {
entry:
  %is_one = icmp eq i32 %x, 1
  br i1 %is_one, label %one, label %next
next:
  %not_seven = icmp ne i32 %x, 7
  br i1 %not_seven, label %done, label %seven
one:
  call void @effect(i32 1)
  br label %done
seven:
  call void @effect(i32 7)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @disjunction(
; CHECK: freeze i1 %other
; CHECK: switch i8 %x
define void @disjunction(i8 %x, i1 %other) {
entry:
  %space = icmp eq i8 %x, 32
  %tab = icmp eq i8 %x, 9
  %blank = or i1 %space, %tab
  %any = select i1 %blank, i1 true, i1 %other
  br i1 %any, label %then, label %done
then:
  call void @effect(i32 1)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @wrapping_run(
; CHECK: [[INDEX:%.*]] = add i8 %x, 1
; CHECK-NEXT: icmp ult i8 [[INDEX]], 3
define void @wrapping_run(i8 %x) {
entry:
  switch i8 %x, label %done [i8 0, label %then  i8 -1, label %then  i8 1, label %then]
then:
  call void @effect(i32 1)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @table(
; CHECK: [[INDEX:%.*]] = add i32 %x, -10
; CHECK-NEXT: icmp ult i32 [[INDEX]], 5
; CHECK: load i32
define i32 @table(i32 %x) {
entry:
  switch i32 %x, label %done [i32 10, label %a  i32 11, label %b  i32 13, label %c  i32 14, label %d]
a:
  br label %done
b:
  br label %done
c:
  br label %done
d:
  br label %done
done:
  %r = phi i32 [-1, %entry], [70, %a], [11, %b], [900, %c], [4, %d]
  ret i32 %r
}

; The default cannot be taken, and the results lie on a line.
; CHECK-LABEL: @linear(
; CHECK: [[SCALED:%.*]] = mul i32 %low, 5
; CHECK-NEXT: add i32 [[SCALED]], 2
; CHECK-NEXT: ret
define i32 @linear(i32 %x) {
entry:
  %low = and i32 %x, 3
  switch i32 %low, label %done [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %a]
a:
  br label %done
b:
  br label %done
c:
  br label %done
d:
  br label %done
done:
  %r = phi i32 [-1, %entry], [2, %a], [7, %b], [12, %c], [17, %d]
  ret i32 %r
}

; Each thread has its own address for this variable.
; CHECK-LABEL: @thread_local(
; CHECK: switch
@own = thread_local global i32 0
@shared = global i32 0
define ptr @thread_local(i32 %x) {
entry:
  switch i32 %x, label %done [i32 0, label %a  i32 1, label %b  i32 2, label %a]
a:
  br label %done
b:
  br label %done
done:
  %r = phi ptr [null, %entry], [@own, %a], [@shared, %b]
  ret ptr %r
}
