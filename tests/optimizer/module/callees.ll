; RUN: -passes=called-value-propagation

@hook = internal global ptr null
@open_hook = global ptr @first
declare void @first()
declare void @second()

define void @install() {
  store ptr @first, ptr @hook
  ret void
}

; CHECK-LABEL: define internal void @apply(
; CHECK-NEXT: call void %f(), !callees [[BOTH:![0-9]+]]
define internal void @apply(ptr %f) {
  call void %f()
  ret void
}

; CHECK-LABEL: define void @run(
; CHECK: call void @first()
; CHECK: call void %open(){{$}}
; CHECK: [[BOTH]] = !{ptr @first, ptr @second}
define void @run() {
  %hook = load ptr, ptr @hook
  call void %hook()
  %open = load ptr, ptr @open_hook
  call void %open()
  call void @apply(ptr %hook)
  call void @apply(ptr @second)
  ret void
}
