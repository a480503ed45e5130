; Every kind of debug node and record.
; REQUIRES: llvm-as-22 llvm-dis-22
; RUN: bash %S/inputs/round-trip.sh %s
; CHECK-NOT: warning
; CHECK: #dbg_assign(
source_filename = "debug"

@global = global i32 0, !dbg !30

define i32 @function(i32 %a, ptr %p) !dbg !5 {
entry:
  #dbg_value(i32 %a, !9, !DIExpression(), !8)
  #dbg_value(i32 %sum, !9, !DIExpression(), !8)
  #dbg_value(i32 7, !9, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !8)
  #dbg_value(ptr @global, !9, !DIExpression(DW_OP_deref), !8)
  #dbg_value(i32 poison, !9, !DIExpression(DW_OP_LLVM_fragment, 0, 8), !8)
  #dbg_value(!{}, !9, !DIExpression(), !8)
  #dbg_value(!DIArgList(i32 %sum, i32 7), !9, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !8)
  #dbg_label(!27, !8)
  %slot = alloca i32, !DIAssignID !40
  #dbg_assign(i32 %a, !9, !DIExpression(), !40, ptr %slot, !DIExpression(DW_OP_plus_uconst, 4), !8)
  #dbg_declare(ptr %p, !41, !DIExpression(), !42)
  #dbg_declare_value(ptr %p, !41, !DIExpression(), !42)
  %sum = add i32 %a, 1, !dbg !8
  %twice = add i32 %sum, %sum, !dbg !8
  ret i32 %twice, !dbg !42
}

!llvm.dbg.cu = !{!0, !3}
!llvm.module.flags = !{!2}
!others = !{!11, !12, !13, !14, !15, !16, !17, !18, !19, !20, !21, !24, !25, !26, !28, !32, !35, !36, !37, !38, !39, !48, !49}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "p", isOptimized: true, flags: "-g", runtimeVersion: 2, splitDebugFilename: "a.dwo", emissionKind: FullDebug, enums: !{}, retainedTypes: !{!10}, globals: !{!30}, imports: !{!29}, macros: !{!33}, dwoId: 18446744073709551615, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: GNU, rangesBaseAddress: true, sysroot: "/", sdk: "s")
!1 = !DIFile(filename: "a.c", directory: "/", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f", source: "int x;")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 202311, file: !4, emissionKind: LineTablesOnly)
!4 = !DIFile(filename: "b.c", directory: "")
!5 = distinct !DISubprogram(name: "function", linkageName: "_f", scope: !1, file: !1, line: 1, type: !22, scopeLine: 2, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !{!9}, thrownTypes: !{!10}, annotations: !{}, targetFuncName: "t", keyInstructions: true)
!6 = distinct !DISubprogram(name: "inlined", file: !1, type: !22, spFlags: DISPFlagDefinition, unit: !0, declaration: !7)
!7 = !DISubprogram(name: "inlined", scope: !21, type: !22, containingType: !21, virtualIndex: 3, thisAdjustment: -8, spFlags: DISPFlagVirtual, templateParams: !{!26})
!8 = !DILocation(line: 1, column: 70, scope: !5, atomGroup: 3, atomRank: 1)
!9 = !DILocalVariable(name: "a", arg: 1, scope: !5, file: !1, line: 1, type: !10, flags: DIFlagArtificial, align: 32, annotations: !{})
!10 = !DIBasicType(name: "int", size: 32, align: 32, encoding: DW_ATE_signed, flags: DIFlagBigEndian)
!11 = !DIBasicType(name: "bits", size: 32, dataSize: 17, num_extra_inhabitants: 2)
!12 = !DISubrange(count: 3, lowerBound: -1, stride: !9)
!13 = !DIGenericSubrange(count: !9, lowerBound: -1, stride: 2)
!14 = !DIEnumerator(name: "negative", value: -3)
!15 = !DIEnumerator(name: "huge", value: 340282366920938463463374607431768211455, isUnsigned: true)
!16 = !DIFixedPointType(name: "ratio", size: 32, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: -3, denominator: -1000)
!17 = !DIFixedPointType(name: "binary", size: 32, encoding: DW_ATE_signed_fixed, kind: Binary, factor: -4)
!18 = !DIStringType(name: "text", stringLength: !9, stringLengthExpression: !DIExpression(), stringLocationExpression: !DIExpression(DW_OP_deref), size: 8, align: 8, encoding: DW_ATE_ASCII)
!19 = !DISubrangeType(name: "range", scope: !1, file: !1, line: 4, size: 8, align: 8, baseType: !10, lowerBound: i32 -2, upperBound: i64 9, bias: i64 1)
!20 = !DIDerivedType(tag: DW_TAG_member, name: "field", scope: !21, file: !1, line: 5, baseType: !10, size: 3, align: 8, offset: !9, flags: DIFlagBitField, extraData: i64 0, annotations: !{})
!21 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "record", file: !1, line: 6, size: 64, align: 32, offset: 8, num_extra_inhabitants: 1, elements: !{!20, !7}, runtimeLang: DW_LANG_Swift, vtableHolder: !21, templateParams: !{!26, !37}, identifier: "id", specification: !39)
!22 = !DISubroutineType(flags: DIFlagLValueReference, cc: DW_CC_nocall, types: !{null, !10})
!24 = !DINamespace(name: "space", scope: null, exportSymbols: true)
!25 = !DIModule(scope: !24, name: "module", configMacros: "-DX", includePath: "/i", apinotes: "notes", file: !1, line: 7, isDecl: true)
!26 = !DITemplateTypeParameter(name: "T", type: !10, defaulted: true)
!27 = !DILabel(scope: !5, name: "label", file: !1, line: 3, column: 2, isArtificial: true, coroSuspendIdx: 0)
!28 = !DIObjCProperty(name: "property", file: !1, line: 8, setter: "set", getter: "get", attributes: 7, type: !10)
!29 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "alias", scope: !0, entity: !24, file: !1, line: 9, elements: !{})
!30 = !DIGlobalVariableExpression(var: !31, expr: !DIExpression())
!31 = distinct !DIGlobalVariable(name: "global", linkageName: "_g", scope: !0, file: !1, line: 10, type: !10, isLocal: true, isDefinition: true, templateParams: !{!26}, align: 64, annotations: !{})
!32 = !GenericDINode(tag: DW_TAG_entry_point, header: "header", operands: {!10, null})
!33 = !DIMacroFile(line: 11, file: !1, nodes: !{!34})
!34 = !DIMacro(type: DW_MACINFO_define, line: 12, name: "M", value: "1")
!35 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !38, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 1234, ptrAuthIsaPointer: true, ptrAuthAuthenticatesNullValues: true)
!36 = !DICommonBlock(scope: !5, declaration: !31, name: "block", file: !1, line: 13)
!37 = !DITemplateValueParameter(name: "N", type: !10, defaulted: true, value: ptr @global)
!38 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64, dwarfAddressSpace: 0)
!39 = !DICompositeType(tag: DW_TAG_array_type, baseType: !10, elements: !{!13}, dataLocation: !9, associated: !9, allocated: !DIExpression(), rank: 2, bitStride: i32 4)
!40 = distinct !DIAssignID()
!41 = !DILocalVariable(name: "inner", scope: !44)
!42 = !DILocation(line: 100000, scope: !44, inlinedAt: !45, isImplicitCode: true)
!43 = distinct !DILexicalBlock(scope: !6, file: !1, line: 14, column: 15)
!44 = !DILexicalBlockFile(scope: !43, file: !4, discriminator: 16)
!45 = distinct !DILocation(line: 17, scope: !5)
!48 = !DICompositeType(tag: DW_TAG_enumeration_type, elements: !{!14}, enumKind: DW_APPLE_ENUM_KIND_Closed)
!49 = !DICompositeType(tag: DW_TAG_variant_part, discriminator: !20)
