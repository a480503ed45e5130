; What LLVM 14 reads and writes. `upgraded.ll` is the same in today's form.
%node = type { i32, %node* }

@text = constant [3 x i8] c"hi\00"
@first = global i8* getelementptr inbounds ([3 x i8], [3 x i8]* @text, i32 0, i32 0)
@cast = global i32* bitcast (%node** @head to i32*)
@head = global %node* null
@withdrawn = global i64 select (i1 icmp ult (i64 ptrtoint (i8** @first to i64), i64 99), i64 1, i64 udiv (i64 ptrtoint (i8** @first to i64), i64 3))

define <2 x i32> @f(%node* nocapture byval(%node) %list, <2 x i32>* %p, <2 x i1> %mask) argmemonly readonly uwtable !dbg !3 {
  %slot = alloca i32
  %bytes = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* nonnull %bytes)
  call void @llvm.dbg.declare(metadata i32* %slot, metadata !4, metadata !DIExpression()), !dbg !5
  %lanes = call <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>* %p, i32 4, <2 x i1> %mask, <2 x i32> undef)
  ret <2 x i32> %lanes
}

declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture) argmemonly nofree nosync nounwind willreturn
declare <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>*, i32 immarg, <2 x i1>, <2 x i32>) argmemonly nofree nosync nounwind readonly willreturn
declare void @llvm.dbg.declare(metadata, metadata, metadata) nofree nosync nounwind readnone speculatable willreturn

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!1 = !DIFile(filename: "old.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", isLocal: true, isDefinition: true, unit: !0)
!4 = !DILocalVariable(name: "slot", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
