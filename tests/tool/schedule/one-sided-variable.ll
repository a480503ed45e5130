; Once both sides run, a variable that only one of them assigns must not show that side's value.
; REQUIRES: llvm-dwarfdump-22
; SETUP: llc-rs %s -mtriple=aarch64 -filetype=obj -verify-machineinstrs -o branch.o
; SETUP: llc-rs %s -mtriple=aarch64 -filetype=obj -verify-machineinstrs -enable-pass=early-ifcvt -o straight.o
; RUN: llvm-dwarfdump-22 --name=state branch.o
; CHECK: {{DW_OP_lit7|DW_OP_consts \+7|DW_OP_constu 0x7}}
; RUN: llvm-dwarfdump-22 --name=state straight.o
; CHECK-NOT: {{DW_OP_lit7|DW_OP_consts \+7|DW_OP_constu 0x7|DW_AT_const_value}}
; CHECK: DW_AT_name

define i32 @choose(i32 %a, i32 %b) !dbg !3 {
entry:
    #dbg_value(i32 1, !4, !DIExpression(), !5)
  %is_less = icmp slt i32 %a, %b, !dbg !5
  br i1 %is_less, label %side, label %join, !dbg !5
side:
    #dbg_value(i32 7, !4, !DIExpression(), !5)
  %x = xor i32 %a, 12, !dbg !5
  br label %join, !dbg !5
join:
  %result = phi i32 [ %x, %side ], [ %b, %entry ]
  %square = mul i32 %result, %result, !dbg !5
  ret i32 %square, !dbg !5
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, isOptimized: true, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "choose.c", directory: "/")
!3 = distinct !DISubprogram(name: "choose", file: !2, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "state", scope: !3, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!5 = !DILocation(line: 2, scope: !3)
