; RUN: -O3 -filetype=null -print-after=machine-cse

declare void @other()

; CHECK-LABEL: function dominated
; CHECK: IMUL
; CHECK-NOT: IMUL
; CHECK: End machine code
define i32 @dominated(i32 %a, i32 %b, i1 %choice, ptr %place) {
entry:
  %first = mul i32 %a, %b
  store i32 %first, ptr %place
  br i1 %choice, label %again, label %done
again:
  %second = mul i32 %a, %b
  ret i32 %second
done:
  ret i32 0
}

; CHECK-LABEL: function siblings
; CHECK: IMUL
; CHECK: IMUL
define i32 @siblings(i32 %a, i32 %b, i1 %choice, ptr %place) {
entry:
  br i1 %choice, label %left, label %right
left:
  %first = mul i32 %a, %b
  store i32 %first, ptr %place
  ret i32 0
right:
  %second = mul i32 %a, %b
  ret i32 %second
}

; CHECK-LABEL: function constant_across_call
; CHECK: MOV_R64_I 1099511628211
; CHECK: MOV_R64_I 1099511628211
define void @constant_across_call(ptr %place, i1 %choice) {
entry:
  store i64 1099511628211, ptr %place
  call void @other()
  br i1 %choice, label %again, label %done
again:
  store i64 1099511628211, ptr %place
  br label %done
done:
  ret void
}
