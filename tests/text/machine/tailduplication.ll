; RUN: -O3

declare ptr @first()
declare ptr @second()

@labels = constant [4 x ptr] [ptr blockaddress(@threaded, %one), ptr blockaddress(@threaded, %other),
                              ptr blockaddress(@small, %one), ptr blockaddress(@small, %other)]

; CHECK-LABEL: threaded:
; CHECK: callq
; CHECK-NOT: callq
; CHECK: jmpq *
; CHECK: callq
; CHECK: jmpq *
define void @threaded(ptr %start) {
entry:
  br label %dispatch
dispatch:
  %next = phi ptr [ %start, %entry ], [ %after_one, %one ], [ %after_other, %other ]
  %label = load ptr, ptr %next
  indirectbr ptr %label, [label %one, label %other]
one:
  %after_one = call ptr @first()
  br label %dispatch
other:
  %after_other = call ptr @second()
  br label %dispatch
}

; CHECK-LABEL: small:
; CHECK: jmpq *
; CHECK-NOT: jmpq *
define void @small(ptr %start) optsize {
entry:
  br label %dispatch
dispatch:
  %next = phi ptr [ %start, %entry ], [ %after_one, %one ], [ %after_other, %other ]
  %label = load ptr, ptr %next
  store volatile i32 0, ptr %next
  indirectbr ptr %label, [label %one, label %other]
one:
  %after_one = call ptr @first()
  br label %dispatch
other:
  %after_other = call ptr @second()
  br label %dispatch
}
