; RUN: -O3

declare void @left()
declare void @right()
declare void @common(i32, i32, i32)
declare void @last()

; CHECK-LABEL: equal_tails:
; CHECK: callq common
; CHECK-NOT: callq common
define void @equal_tails(i1 %choice) {
entry:
  br i1 %choice, label %one, label %other
one:
  call void @left()
  call void @common(i32 1, i32 2, i32 3)
  br label %done
other:
  call void @right()
  call void @common(i32 1, i32 2, i32 3)
  br label %done
done:
  call void @last()
  ret void
}

; CHECK-LABEL: different_tails:
; CHECK: callq common
; CHECK: callq common
define void @different_tails(i1 %choice) {
entry:
  br i1 %choice, label %one, label %other
one:
  call void @common(i32 1, i32 2, i32 3)
  call void @left()
  br label %done
other:
  call void @common(i32 1, i32 2, i32 3)
  call void @right()
  br label %done
done:
  call void @last()
  ret void
}

; CHECK-LABEL: empty_blocks:
; CHECK-NOT: {{j[a-z]+ }}
; CHECK: retq
define void @empty_blocks(i1 %choice) {
entry:
  br i1 %choice, label %one, label %other
one:
  br label %done
other:
  br label %done
done:
  ret void
}

; CHECK-LABEL: endless:
; CHECK: [[SELF:\.LBB[0-9_]+]]:
; CHECK-NEXT: jmp [[SELF]]
define void @endless() {
entry:
  br label %one
one:
  br label %other
other:
  br label %one
}
