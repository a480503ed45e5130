; RUN: -O2 -filetype=null -print-after=phi-node-elimination
; RUN: -O2 -filetype=null -print-after=phi-node-elimination -mtriple=aarch64

; The copies of an edge happen at once, so an exchange takes a third register. Only an edge with copies gets a block.
; CHECK-LABEL: function exchange:
; CHECK-NOT: PHI
; CHECK: bb.2:
; CHECK-NEXT: = COPY [[X:%\d+]]
; CHECK: bb.3:
; CHECK: [[SAVED:%\d+]]:{{\w+}} = COPY [[Y:%\d+]]
; CHECK-NEXT: [[Y]]:{{\w+}} = COPY [[X]]
; CHECK-NEXT: [[X]]:{{\w+}} = COPY [[SAVED]]
; CHECK-NOT: bb.4
define i64 @exchange(i64 %a, i64 %b, ptr %p) {
entry:
  br label %loop
loop:
  %x = phi i64 [ %a, %entry ], [ %y, %loop ]
  %y = phi i64 [ %b, %entry ], [ %x, %loop ]
  %more = load volatile i1, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %x
}
