; RUN: -passes=adce
; CHECK: #dbg_value(i32 %x, {{.*}}DW_OP_plus_uconst, 1
; CHECK-NOT: #dbg_value
define i32 @f(i32 %x) !dbg !3 {
  %outer = add i32 %x, 1, !dbg !DILocation(line: 2, scope: !3)
    #dbg_value(i32 %outer, !5, !DIExpression(), !DILocation(line: 2, scope: !3))
  %inner = add i32 %x, 2, !dbg !DILocation(line: 3, scope: !4)
    #dbg_value(i32 %inner, !6, !DIExpression(), !DILocation(line: 3, scope: !4))
  ret i32 %x, !dbg !DILocation(line: 4, scope: !3)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DILexicalBlock(scope: !3, file: !1, line: 3)
!5 = !DILocalVariable(name: "outer", scope: !3, type: !7)
!6 = !DILocalVariable(name: "inner", scope: !4, type: !7)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
