@limit = global i32 9, !dbg !0

define i32 @f(i32 %x, i32 %y) !dbg !13 {
  %slot = alloca i32, align 4, !DIAssignID !14
    #dbg_assign(i32 %x, !15, !DIExpression(), !14, ptr %slot, !DIExpression(DW_OP_plus_uconst, 6), !DILocation(line: 2, scope: !13))
    #dbg_declare(ptr %slot, !16, !DIExpression(), !DILocation(line: 3, column: 7, scope: !17))
    #dbg_value(!DIArgList(i32 %x, i32 %sum), !15, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_LLVM_convert, 8, DW_ATE_signed, DW_OP_lit0, DW_OP_or, DW_OP_stack_value), !DILocation(line: 2, scope: !13))
    #dbg_value(!{}, !15, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !DILocation(line: 2, scope: !13))
    #dbg_label(!18, !DILocation(line: 4, scope: !13))
  %sum = add i32 %x, %y, !dbg !DILocation(line: 5, column: 1, scope: !13, inlinedAt: !19, isImplicitCode: true)
  ret i32 %sum, !dbg !DILocation(scope: !13)
}

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!22}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "limit", scope: !2, file: !3, line: 1, type: !4, isLocal: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, producer: "by hand", isOptimized: true, emissionKind: FullDebug, enums: !5, globals: !6, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "debug.c", directory: "", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f")
!4 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !7, dwarfAddressSpace: 0)
!5 = !{!8}
!6 = !{!0}
!7 = !DIBasicType(tag: DW_TAG_base_type, name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "bound", baseType: !7, size: 32, flags: DIFlagPublic | DIFlagEnumClass, elements: !9)
!9 = !{!10, !11, !12}
!10 = !DIEnumerator(name: "least", value: -9223372036854775808)
!11 = !DIEnumerator(name: "most", value: 18446744073709551615, isUnsigned: true)
!12 = !DIEnumerator(name: "beyond", value: -18446744073709551617)
!13 = distinct !DISubprogram(name: "f", scope: !3, file: !3, line: 2, type: !20, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2)
!14 = distinct !DIAssignID()
!15 = !DILocalVariable(name: "x", arg: 1, scope: !13, type: !7)
!16 = !DILocalVariable(name: "local", scope: !17, type: !7)
!17 = distinct !DILexicalBlock(scope: !13, file: !3, line: 3)
!18 = !DILabel(scope: !13, name: "out", file: !3, line: 4)
!19 = distinct !DILocation(line: 9, scope: !13)
!20 = !DISubroutineType(types: !21)
!21 = !{null, !7}
!22 = !{i32 2, !"Debug Info Version", i32 3}
