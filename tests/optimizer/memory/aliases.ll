; RUN: -passes=aa-eval -disable-output
@first = global i32 0
@confined = internal global i32 0
@exposed = internal global i32 0
@holder = global ptr @exposed
declare void @keep(ptr)
declare void @anything()
declare void @read(ptr readonly captures(none)) memory(argmem: read)
declare double @sin(double) memory(errnomem: write)

; CHECK-LABEL: function: offsets
; CHECK: NoAlias: store i32 1, {{.*}} <-> store i32 2,
; CHECK: MustAlias: store i32 1, {{.*}} <-> store i64 3,
; CHECK: PartialAlias (off -4): store i32 2, {{.*}} <-> store i64 3,
define void @offsets(ptr %p, i32 %i) {
  %next = add nsw i32 %i, 1
  %a = getelementptr i32, ptr %p, i32 %i
  %b = getelementptr i32, ptr %p, i32 %next
  store i32 1, ptr %a
  store i32 2, ptr %b
  store i64 3, ptr %a
  ret void
}

; Fields of different records never meet, unless the index may wrap round to a multiple of 4.
; CHECK-LABEL: function: strides
; CHECK: NoAlias: store i32 1, {{.*}} <-> store i32 2,
; CHECK: MayAlias: store i32 1, {{.*}} <-> store i32 3,
define void @strides(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds {i32, i32, i32}, ptr %p, i64 %i, i32 0
  %b = getelementptr inbounds {i32, i32, i32}, ptr %p, i64 %j, i32 1
  %c = getelementptr {i32, i32, i32}, ptr %p, i64 %j, i32 1
  store i32 1, ptr %a
  store i32 2, ptr %b
  store i32 3, ptr %c
  ret void
}

; CHECK-LABEL: function: bounds
; CHECK: NoAlias: store i64 1, {{.*}} <-> store i8 2,
; CHECK: MayAlias: store i64 1, {{.*}} <-> store i8 3,
define void @bounds(ptr %p, i32 %i) {
  %unsigned = zext i32 %i to i64
  %a = getelementptr {i64, [0 x i8]}, ptr %p, i64 0, i32 1, i64 %unsigned
  %b = getelementptr {i64, [0 x i8]}, ptr %p, i64 0, i32 1, i32 %i
  store i64 1, ptr %p
  store i8 2, ptr %a
  store i8 3, ptr %b
  ret void
}

; CHECK-LABEL: function: escape
; CHECK: NoModRef: store i32 1, {{.*}} <-> call void @anything
; CHECK-NEXT: Ref: store i32 1, {{.*}} <-> call void @read
; CHECK-NEXT: ModRef: store i32 1, {{.*}} <-> call void @keep
; CHECK-NEXT: ModRef: store i32 1, {{.*}} <-> call void @anything
define void @escape() {
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @anything()
  call void @read(ptr %slot)
  call void @keep(ptr %slot)
  call void @anything()
  ret void
}

; CHECK-LABEL: function: escape_in_loop
; CHECK-NEXT: {{ }}ModRef: store i32 1, {{.*}} <-> call void @anything
define void @escape_in_loop() {
  %slot = alloca i32
  br label %loop
loop:
  store i32 1, ptr %slot
  call void @anything()
  call void @keep(ptr %slot)
  br label %loop
}

; CHECK-LABEL: function: merged
; CHECK: NoAlias: store i32 1, {{.*}} <-> store i32 2,
; CHECK: MayAlias: store i32 1, {{.*}} <-> store i32 3,
define void @merged(i1 %c, ptr noalias %p, ptr %q) {
  %either = select i1 %c, ptr %p, ptr @first
  %slot = alloca i32
  store i32 1, ptr %either
  store i32 2, ptr %slot
  store i32 3, ptr %q
  ret void
}

define internal void @writes_confined() {
  store i32 0, ptr @confined
  ret void
}

define internal void @writes_first() {
  store i32 0, ptr @first
  ret void
}

; CHECK-LABEL: function: globals
; CHECK: NoAlias: store i32 1, {{.*}} <-> store i32 3,
; CHECK: NoModRef: store i32 1, {{.*}} <-> call void @writes_first
; CHECK: {{ }}Mod: store i32 1, {{.*}} <-> call void @writes_confined
; CHECK: {{ }}Mod: store i32 1, {{.*}} <-> call void @anything
; CHECK: MayAlias: store i32 2, {{.*}} <-> store i32 3,
define void @globals(ptr %p) {
  store i32 1, ptr @confined
  store i32 2, ptr @exposed
  store i32 3, ptr %p
  call void @writes_first()
  call void @writes_confined()
  call void @anything()
  ret void
}

; CHECK-LABEL: function: types
; CHECK-NEXT: NoAlias: store i32 1, {{.*}} <-> store float
; CHECK-NEXT: MayAlias: store i32 1, {{.*}} <-> store i8 3,
; CHECK-NEXT: NoAlias: store i32 1, {{.*}} <-> store i32 4,
; CHECK-NEXT: MayAlias: store i32 1, {{.*}} <-> store i32 5,
; CHECK: NoModRef: store float {{.*}} <-> {{.*}} @sin
; CHECK: {{ }}Mod: store i32 5, {{.*}} <-> {{.*}} @sin
define void @types(ptr %a, ptr %b, ptr %c, ptr %d, ptr %e) {
  store i32 1, ptr %a, !tbaa !{!4, !2, i64 0}
  store float 2.0, ptr %b, !tbaa !{!3, !3, i64 0}
  store i8 3, ptr %c, !tbaa !{!1, !1, i64 0}
  store i32 4, ptr %d, !tbaa !{!4, !2, i64 4}
  store i32 5, ptr %e, !tbaa !{!5, !5, i64 0}
  %sine = call double @sin(double 1.0)
  ret void
}

; CHECK-LABEL: function: scopes
; CHECK-NEXT: NoAlias: store i32 1, {{.*}} <-> store i32 2,
; CHECK: MayAlias: store i32 2, {{.*}} <-> store i32 3,
define void @scopes(ptr %a, ptr %b, ptr %c) {
  store i32 1, ptr %a, !alias.scope !{!7}
  store i32 2, ptr %b, !noalias !{!7}
  store i32 3, ptr %c, !alias.scope !{!7, !8}
  ret void
}

!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!5 = !{!"int", !1, i64 0}
!6 = distinct !{!6}
!7 = distinct !{!7, !6}
!8 = distinct !{!8, !6}
