; A variable follows its slot into values, and a structure does so in fragments.
; RUN: -passes=sroa
; CHECK-NOT: #dbg_declare
; CHECK: #dbg_value(i32 %x, [[PAIR:![0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 0, 32)
; CHECK-NEXT: #dbg_value(i32 5, [[PAIR]], !DIExpression(DW_OP_LLVM_fragment, 32, 32)
; CHECK-NEXT: #dbg_value(i32 0, [[SUM:![0-9]+]], !DIExpression()
; CHECK: then:
; CHECK: #dbg_value(i32 %both, [[SUM]],
; CHECK: [[PHI:%[a-z]+]] = phi
; CHECK-NEXT: #dbg_value(i32 [[PHI]], [[SUM]],
define i32 @f(i32 %x, i1 %c) !dbg !3 {
  %pair = alloca {i32, i32}
  %sum = alloca i32
    #dbg_declare(ptr %pair, !4, !DIExpression(), !6)
    #dbg_declare(ptr %sum, !5, !DIExpression(), !6)
  %second = getelementptr i32, ptr %pair, i64 1
  store i32 %x, ptr %pair
  store i32 5, ptr %second
  store i32 0, ptr %sum
  br i1 %c, label %then, label %join
then:
  %a = load i32, ptr %pair
  %b = load i32, ptr %second
  %both = add i32 %a, %b
  store i32 %both, ptr %sum
  br label %join
join:
  %result = load i32, ptr %sum
  ret i32 %result
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "pair", scope: !3, type: !DICompositeType(tag: DW_TAG_structure_type, size: 64))
!5 = !DILocalVariable(name: "sum", scope: !3, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!6 = !DILocation(line: 1, scope: !3)
