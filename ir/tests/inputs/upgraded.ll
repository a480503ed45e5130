%node = type { i32, ptr }

@text = constant [3 x i8] c"hi\00"
@first = global ptr @text
@cast = global ptr @head
@head = global ptr null
@withdrawn = global i64 select (i1 icmp ult (i64 ptrtoint (ptr @first to i64), i64 99), i64 1, i64 udiv (i64 ptrtoint (ptr @first to i64), i64 3))

define <2 x i32> @f(ptr byval(%node) captures(none) %list, ptr %p, <2 x i1> %mask) #0 !dbg !0 {
  %slot = alloca i32, align 4
  %bytes = bitcast ptr %slot to ptr
  call void @llvm.lifetime.start.p0i8(ptr nonnull %slot)
    #dbg_declare(ptr %slot, !1, !DIExpression(), !DILocation(line: 1, scope: !0))
  %lanes = call <2 x i32> @llvm.masked.load.v2i32.p0v2i32(ptr align 4 %p, <2 x i1> %mask, <2 x i32> undef)
  ret <2 x i32> %lanes
}

declare void @llvm.lifetime.start.p0i8(ptr captures(none)) #1

declare <2 x i32> @llvm.masked.load.v2i32.p0v2i32(ptr, <2 x i1>, <2 x i32>) #2

declare void @llvm.dbg.declare(metadata, metadata, metadata) #3

attributes #0 = { uwtable memory(argmem: read) }
attributes #1 = { nounwind willreturn nofree nosync memory(argmem: readwrite) }
attributes #2 = { nounwind willreturn nofree nosync memory(argmem: read) }
attributes #3 = { nounwind speculatable willreturn nofree nosync memory(none) }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!4}

!0 = distinct !DISubprogram(name: "f", spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !2)
!1 = !DILocalVariable(name: "slot", scope: !0)
!2 = distinct !DICompileUnit(language: DW_LANG_C99, file: !3)
!3 = !DIFile(filename: "old.c", directory: "/")
!4 = !{i32 2, !"Debug Info Version", i32 3}
