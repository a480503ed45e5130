; RUN: -passes=jump-threading
declare void @effect(i32)
declare void @once() noduplicate

; CHECK-LABEL: @by_range(
; CHECK: call void @effect(i32 1)
; CHECK-NEXT: br label %second
; CHECK: join:
define i32 @by_range(i32 %x) {
entry:
  %small = icmp ult i32 %x, 5
  br i1 %small, label %first, label %join
first:
  call void @effect(i32 1)
  br label %join
join:
  %medium = icmp ult i32 %x, 10
  br i1 %medium, label %second, label %done
second:
  call void @effect(i32 2)
  br label %done
done:
  ret i32 %x
}

; CHECK-LABEL: @by_phi(
; CHECK: done:
; CHECK-NEXT: phi i32 {{.*}}[ 1, %{{.*}} ]
define i32 @by_phi(i1 %c, i32 %x) {
entry:
  br i1 %c, label %failed, label %join
failed:
  call void @effect(i32 1)
  br label %join
join:
  %status = phi i32 [0, %failed], [%x, %entry]
  %next = add i32 %status, 1
  %is_zero = icmp eq i32 %status, 0
  br i1 %is_zero, label %done, label %work
work:
  call void @effect(i32 2)
  br label %done
done:
  ret i32 %next
}

; CHECK-LABEL: @by_store(
; CHECK: store i32 1, ptr %p
; CHECK-NEXT: br label %work
define void @by_store(i1 %c, ptr %p) {
entry:
  br i1 %c, label %set, label %join
set:
  store i32 1, ptr %p
  br label %join
join:
  %flag = load i32, ptr %p
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %work, label %done
work:
  call void @effect(i32 2)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @store_is_overwritten(
; CHECK: join:
; CHECK-NEXT: %flag = load i32, ptr %p
define void @store_is_overwritten(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %set, label %join
set:
  store i32 1, ptr %p
  store i32 0, ptr %q
  br label %join
join:
  %flag = load i32, ptr %p
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %work, label %done
work:
  call void @effect(i32 2)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @by_select(
; CHECK-NOT: select i1
; CHECK: freeze i1 %d
define void @by_select(i1 %c, i1 %d, i32 %x, i32 %y) {
entry:
  br i1 %c, label %pick, label %join
pick:
  %picked = select i1 %d, i32 0, i32 %y
  br label %join
join:
  %status = phi i32 [%picked, %pick], [%x, %entry]
  %is_zero = icmp eq i32 %status, 0
  br i1 %is_zero, label %done, label %work
work:
  call void @effect(i32 2)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @no_copy(
; CHECK: call void @once()
; CHECK-NOT: call void @once()
define void @no_copy(i1 %c, i1 %d) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %known = phi i1 [true, %side], [%d, %entry]
  call void @once()
  br i1 %known, label %work, label %done
work:
  call void @effect(i32 2)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @header(
; CHECK: phi i1 [ true, %entry ], [ %d, %body ]
define void @header(i1 %d) {
entry:
  br label %loop
loop:
  %goes_on = phi i1 [true, %entry], [%d, %body]
  br i1 %goes_on, label %body, label %done
body:
  call void @effect(i32 1)
  br label %loop
done:
  ret void
}
