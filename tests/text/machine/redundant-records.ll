; Of the five records, the first is replaced at once and the third is a repeat. The last follows another value, and stays.
; RUN: -filetype=null -stats -enable-pass=removeredundantdebugvalues
; RUN: -filetype=null -stats -enable-pass=removeredundantdebugvalues -mtriple=aarch64
; CHECK: 2 removeredundantdebugvalues - records removed

; A debugger is told the same.
; SETUP: (sed 's/!DIExpression()/!8/' %s && echo '!8 = !DIExpression()') > shared.ll
; SETUP: llc-rs shared.ll -mtriple=x86_64 -o all.s
; RUN: llc-rs shared.ll -mtriple=x86_64 -enable-pass=removeredundantdebugvalues -o - | cmp - all.s && echo same
; CHECK: same

declare void @step()

define void @f(i64 %x) !dbg !3 {
    #dbg_value(i64 1, !5, !DIExpression(), !7)
    #dbg_value(i64 2, !5, !DIExpression(), !7)
  call void @step(), !dbg !7
    #dbg_value(i64 2, !5, !DIExpression(), !7)
  call void @step(), !dbg !7
    #dbg_value(i64 3, !5, !DIExpression(), !7)
  call void @step(), !dbg !7
    #dbg_value(i64 2, !5, !DIExpression(), !7)
  call void @step(), !dbg !7
  ret void, !dbg !7
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "v", scope: !3, file: !1, line: 2, type: !6)
!6 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, scope: !3)
