; RUN: -passes=instnamer
; CHECK: define i32 @named(i32 %arg)
; CHECK-NEXT: bb:
; CHECK-NEXT: %i = add i32 %arg, 1

; RUN: opt-rs %s -analyze -domtree
; RUN: opt-rs %s -disable-output '-passes=print<domtree>' -j4
; CHECK: DominatorTree for function: loop
; CHECK-NEXT: [1] %start
; CHECK-NEXT: [2] %body
; CHECK-NEXT: [3] %done
; CHECK-NEXT: DominatorTree for function: named
; CHECK-NEXT: [1] %1

; RUN: opt-rs %s -analyze -postdomtree -loops -callgraph
; CHECK: [1] %done
; CHECK: Loop at depth 1 containing: %body<header><latch><exiting>
; CHECK: Call graph node for function: 'loop'
; CHECK-NEXT: calls function 'named'

; RUN: opt-rs %s -disable-output -passes=dot-cfg && cat .loop.dot
; CHECK: Writing '.loop.dot'
; CHECK: digraph "CFG for 'loop' function"
; CHECK: bb1 [label="%body\l {{.*}}call i32 @named
; CHECK-NEXT: bb1 -> bb1 [label=T]

; RUN: opt-rs %s -disable-output -dot-cfg-only && cat .loop.dot
; CHECK: bb1 [label="%body\l"]

; RUN: opt-rs %s -disable-output '-passes=function(print<loops>),barrier,function(print<domtree>)'
; CHECK: Loop info for function 'named'
; CHECK: DominatorTree for function: loop

; RUN: -passes=annotation2metadata,annotation-remarks
; CHECK: Annotated 2 instructions with checked in function 'named'
; CHECK: add i32 %0, 1, !annotation
; CHECK: !{!"checked"}

; RUN: -O1 -pass-remarks-analysis=annotation-remarks
; CHECK: Annotated 2 instructions with checked

; RUN: -O1
; CHECK-NOT: !annotation

@text = private constant [8 x i8] c"checked\00", section "llvm.metadata"
@llvm.global.annotations = appending global [1 x { ptr, ptr, ptr, i32, ptr }]
  [{ ptr, ptr, ptr, i32, ptr } { ptr @named, ptr @text, ptr @text, i32 1, ptr null }], section "llvm.metadata"

define void @loop(i1 %again) {
start:
  br label %body
body:
  call i32 @named(i32 1)
  br i1 %again, label %body, label %done
done:
  ret void
}

define i32 @named(i32) {
  %2 = add i32 %0, 1
  ret i32 %2
}
