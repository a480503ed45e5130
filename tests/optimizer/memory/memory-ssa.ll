; RUN: -passes='print<memoryssa>' -disable-output

; CHECK-LABEL: function: diamond
; CHECK-NEXT: 1 = MemoryDef(liveOnEntry): store i32 1
; CHECK-NEXT: 2 = MemoryDef(1): store i32 2
; CHECK-NEXT: 3 = MemoryPhi(1, 2)
; CHECK-NEXT: MemoryUse(1): %x
; CHECK-NEXT: MemoryUse(3): %y
define void @diamond(ptr noalias %p, ptr %q, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %q
  br label %join
join:
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  ret void
}

; The store misses the load of its own iteration, and hits that of the next.
; CHECK-LABEL: function: carried
; CHECK-NEXT: 1 = MemoryPhi(liveOnEntry, 2)
; CHECK-NEXT: MemoryUse(1): %x
; CHECK-NEXT: MemoryUse(liveOnEntry): %y
define void @carried(ptr %p, ptr noalias %q) {
entry:
  br label %loop
loop:
  %a = phi ptr [%p, %entry], [%b, %loop]
  %b = getelementptr i32, ptr %a, i64 1
  %x = load i32, ptr %a
  %y = load i32, ptr %q
  store i32 0, ptr %b
  br label %loop
}
