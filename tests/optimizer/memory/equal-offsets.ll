; An address that stands for another may not promise more on its way there.

; RUN: -passes=gvn
; RUN: -passes=early-cse
; CHECK-LABEL: @detour(
; CHECK: %a = getelementptr [8 x i8], ptr %p, i64 100, i64 -796
; CHECK-NEXT: call void @use(ptr %a, ptr %a)
define void @detour(ptr %p) {
  %a = getelementptr inbounds [8 x i8], ptr %p, i64 100, i64 -796
  %b = getelementptr inbounds i8, ptr %p, i64 4
  call void @use(ptr %a, ptr %b)
  ret void
}

; CHECK-LABEL: @straight(
; CHECK: %a = getelementptr inbounds nuw [8 x i8], ptr %p, i64 1, i64 4
; CHECK-NEXT: call void @use(ptr %a, ptr %a)
define void @straight(ptr %p) {
  %a = getelementptr inbounds nuw [8 x i8], ptr %p, i64 1, i64 4
  %b = getelementptr inbounds nuw i8, ptr %p, i64 12
  call void @use(ptr %a, ptr %b)
  ret void
}

declare void @use(ptr, ptr)
