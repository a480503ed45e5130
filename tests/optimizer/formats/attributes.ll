; Every attribute but hybrid_patchable, which LLVM 22 cannot read from its own bitcode.
; REQUIRES: llvm-as-22 llvm-dis-22
; RUN: bash %S/inputs/round-trip.sh %s
; CHECK-NOT: warning
; CHECK: attributes #0
source_filename = "attributes"

declare void @first() alwaysinline cold convergent disable_sanitizer_instrumentation fn_ret_thunk_extern
  inlinehint minsize mustprogress naked nobuiltin nocallback nocf_check nocreateundeforpoison
  nodivergencesource noduplicate nofree noimplicitfloat nomerge nonlazybind noprofile norecurse noredzone noreturn
  nosanitize_bounds nosanitize_coverage nosync nounwind null_pointer_is_valid optforfuzzing optsize returns_twice
  safestack shadowcallstack skipprofile speculatable speculative_load_hardening ssp strictfp willreturn
declare void @second() hot noinline optnone sspreq sanitize_address sanitize_alloc_token sanitize_hwaddress
  sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime sanitize_thread sanitize_type
  presplitcoroutine coro_elide_safe coro_only_destroy_when_complete uwtable alignstack(16) vscale_range(2,4)
declare void @third() unnamed_addr jumptable optdebug sspstrong sanitize_realtime_blocking uwtable(sync) "key"
  "name"="value" memory(read, argmem: readwrite, inaccessiblemem: none, errnomem: write, target_mem0: none)
declare noalias nonnull align 16 dereferenceable_or_null(8) ptr @allocate(ptr allocptr, i64 allocalign, i64)
  allockind("realloc,zeroed") allocsize(2,1)
declare void @result(ptr sret(i64))
declare signext i8 @passing(ptr byval({ i8, i16 }) alignstack(8), ptr byref(i3), ptr nest, i8 zeroext inreg,
  i8 noext returned, ptr swiftself, ptr swifterror, ptr swiftasync, ptr inalloca([3 x i5]))
declare void @prepared(ptr preallocated(i32))
declare void @pointers(ptr readnone, ptr readonly captures(none), ptr writeonly captures(address, ret: provenance),
  ptr writable dead_on_unwind dereferenceable(4), ptr dead_on_return nofree initializes((-4, 0), (8, 16)), ptr "key"="value")
declare range(i8 -3, 4) i8 @numbers(i64 noundef range(i64 0, -9223372036854775808), i128 range(i128 -5, 7),
  i65 range(i65 1, -1), float nofpclass(nan ninf))
declare i32 @llvm.abs.i32(i32, i1 immarg)

define void @calls(ptr %p) {
  call void @first() builtin
  call void asm "", "=*m"(ptr elementtype(i9) %p)
  ret void
}
