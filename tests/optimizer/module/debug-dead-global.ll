; A variable that held the address of a removed global is lost, not null.
; RUN: -passes=globaldce
; CHECK-NOT: @gone
; CHECK: #dbg_value(ptr poison,
; CHECK-NEXT: #dbg_value(ptr null,

@gone = internal global i32 0

define void @f() !dbg !4 {
    #dbg_value(ptr @gone, !5, !DIExpression(), !7)
    #dbg_value(ptr null, !6, !DIExpression(), !7)
  ret void, !dbg !7
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: "p", scope: !4, file: !1, line: 2)
!6 = !DILocalVariable(name: "q", scope: !4, file: !1, line: 3)
!7 = !DILocation(line: 2, column: 5, scope: !4)
