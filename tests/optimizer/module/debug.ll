; RUN: -passes=inline
; CHECK-LABEL: define i32 @outer(
; CHECK-NEXT: #dbg_value(i32 %a, {{.*}}, [[PLACE:.*]])
; CHECK-NEXT: %y = add i32 %a, 1, !dbg
; CHECK-NOT: call
; CHECK: distinct !DILocation(line: 7, column: 3

; RUN: -passes=inline | grep -c 'line: 2, column: 5, scope: .*, inlinedAt:'
; CHECK: {{[12]}}

; RUN: -strip-debug
; RUN: -passes=strip-debug
; CHECK-NOT: dbg
; CHECK: br i1 true, label %loop, label %done, !llvm.loop
; CHECK-NOT: !DI
; CHECK: llvm.loop.mustprogress
; CHECK-NOT: !DI

; RUN: opt-rs %s -print-breakpoints-for-testing
; CHECK: inner
; CHECK-NEXT: outer

define internal i32 @inner(i32 %x) !dbg !4 {
    #dbg_value(i32 %x, !6, !DIExpression(), !7)
  %y = add i32 %x, 1, !dbg !7
  ret i32 %y, !dbg !7
}

define i32 @outer(i32 %a) !dbg !5 {
  %r = call i32 @inner(i32 %a), !dbg !8
  br label %loop, !dbg !8
loop:
  br i1 true, label %loop, label %done, !dbg !8, !llvm.loop !9
done:
  ret i32 %r, !dbg !8
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "inner", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "outer", file: !1, line: 6, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocalVariable(name: "x", arg: 1, scope: !4, file: !1, line: 1)
!7 = !DILocation(line: 2, column: 5, scope: !4)
!8 = !DILocation(line: 7, column: 3, scope: !5)
!9 = distinct !{!9, !8, !{!"llvm.loop.mustprogress"}}
