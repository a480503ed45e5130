source_filename = "a \22quoted\22 name"
module asm "first:"
module asm "\09nop"

%0 = type <{ i8, %"with space" }>
%"with space" = type { {}, <2 x ptr addrspace(3)> }
%hidden = type opaque

$"0group" = comdat any

@0 = private unnamed_addr constant [5 x i8] c"a\00\FF\5C\0A", align 1
@integers = global { i1, i128, i200, [2 x i64] } { i1 true, i128 -2, i200 340282366920938463463374607431768211456, [2 x i64] [i64 -9223372036854775808, i64 1] }
@floats = global { half, bfloat, float, double, x86_fp80, fp128, ppc_fp128 } { half 0xH3C00, bfloat 0xR3F80, float 0x7FF4000000000000, double 1.000000e+300, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000001 }
@packed = weak_odr hidden thread_local(initialexec) global %0 <{ i8 1, %"with space" undef }>, section "data", partition "part", comdat($"0group"), !note !0
@far = external dso_local local_unnamed_addr addrspace(3) externally_initialized global %hidden, code_model "large", no_sanitize_address #0
@expressions = internal global [3 x i64] [i64 sub (i64 ptrtoint (ptr @0 to i64), i64 ptrtoint (ptr @floats to i64)), i64 ptrtoint (ptr getelementptr inbounds inrange(-1, 4) (i8, ptr @0, i64 1) to i64), i64 ptrtoint (ptr dso_local_equivalent @resolver to i64)]
@pointers = global [3 x ptr] [ptr addrspacecast (ptr addrspace(3) @far to ptr), ptr no_cfi @resolver, ptr ptrauth (ptr @0, i32 2, i64 7)]
@same = protected alias i8, ptr @integers
@inside = alias i8, getelementptr (i8, ptr @integers, i64 4)
@chosen = ifunc void (), ptr @resolver

define linkonce_odr preserve_mostcc noundef ptr @resolver() unnamed_addr #1 section "code" comdat($"0group") align 32 gc "shadow-stack" prefix i32 7 prologue i8 -112 !note !0 {
  ret ptr null
}

declare !note !2 extern_weak cc 200 range(i8 -3, 9) i8 @parameters(ptr align 8 byval(%0), ptr dereferenceable(4) initializes((0, 2), (3, 4)) captures(address_is_null, ret: address, provenance), float nofpclass(nan pinf) "key"="value", ptr captures(none)) #2

declare void @types(<vscale x 2 x i64>, target("kind", i8, 3), i64) #3

attributes #0 = { "bss-section"="zeros" }
attributes #1 = { alignstack=16 uwtable(sync) vscale_range(1,4) memory(read, argmem: readwrite) "flag" }
attributes #2 = { uwtable memory(inaccessiblemem: write) }
attributes #3 = { allocsize(2) allockind("alloc,zeroed") memory(none) }

!\31st\20list = !{!0, !3}

!0 = distinct !{!0, null, !1, ptr @0, double 2.000000e+00, i128 -1}
!1 = !{}
!2 = !{!"text"}
!3 = !{!2}
