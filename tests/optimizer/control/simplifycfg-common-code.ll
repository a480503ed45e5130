; RUN: -passes='simplifycfg<hoist-common-insts;sink-common-insts>'
declare void @effect(i32)
declare void @other()

; CHECK-LABEL: @hoisted(
; CHECK-NEXT: entry:
; CHECK-NEXT: %a = add i32 %x, 1
; CHECK-NEXT: br i1 %c
; CHECK: call void @other()
; CHECK-NEXT: load i32
define void @hoisted(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = add nsw i32 %x, 1
  call void @other()
  %first = load i32, ptr %p
  call void @effect(i32 %first)
  br label %done
right:
  %b = add nuw i32 %x, 1
  call void @effect(i32 %b)
  %second = load i32, ptr %p
  store i32 %second, ptr %p
  br label %done
done:
  ret void
}

; CHECK-LABEL: @sunk(
; CHECK: done:
; CHECK-NEXT: [[INPUT:%.*]] = phi i32 [ %x, %left ], [ %y, %right ]
; CHECK-NEXT: %a = mul i32 [[INPUT]], 3
; CHECK-NEXT: store i32 %a, ptr %p, align 2
define void @sunk(i1 %c, i32 %x, i32 %y, ptr %p) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @other()
  %a = mul nsw i32 %x, 3
  store i32 %a, ptr %p, align 4
  br label %done
right:
  call void @effect(i32 0)
  %b = mul i32 %y, 3
  store i32 %b, ptr %p, align 2
  br label %done
done:
  ret void
}

; CHECK-LABEL: @not_to_be_merged(
; CHECK: call void @other()
; CHECK: call void @other()
define void @not_to_be_merged(i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @other() nomerge
  br label %done
right:
  call void @other() nomerge
  br label %done
done:
  ret void
}
