; Every kind of type, constant and global.
; REQUIRES: llvm-as-22 llvm-dis-22
; RUN: bash %S/inputs/round-trip.sh %s
; CHECK-NOT: warning
; CHECK: @last = 
source_filename = "globals"
target datalayout = "e-p1:32:32-i64:64"
target triple = "x86_64-unknown-linux-gnu"
module asm "first"
module asm "second"

%named = type { i8, %packed, %0 }
%packed = type <{ i8, i32 }>
%0 = type { [2 x <2 x ptr>] }
%opaque = type opaque

$any = comdat any
$exact = comdat exactmatch
$largest = comdat largest
$kept = comdat nodeduplicate
$size = comdat samesize

@0 = private unnamed_addr constant [3 x i8] c"a\FF\00"
@any = linkonce_odr hidden global i1 true, comdat
@exact = linkonce protected global i8 -128, comdat
@largest = weak local_unnamed_addr global i64 -9223372036854775808, comdat
@kept = weak_odr dllexport global i65 -2, comdat
@size = internal global i200 340282366920938463463374607431768211456, comdat
@member = dso_local global i128 18446744073709551615, section "data", partition "part", comdat($any), align 64
@common = common global i32 0
@llvm.used = appending global [1 x ptr] [ptr @any], section "llvm.metadata"
@elsewhere = available_externally global i32 1
@optional = extern_weak global %opaque
@imported = external dllimport global i32, !note !0
@general = thread_local global i32 undef
@dynamic = thread_local(localdynamic) global i32 poison
@initial = thread_local(initialexec) global i32 0
@local = thread_local(localexec) addrspace(1) externally_initialized global i32 0, code_model "large"
@checked = global i32 0, no_sanitize_address, no_sanitize_hwaddress, sanitize_address_dyninit #0

@reals = global { half, bfloat, float, double, x86_fp80, fp128, ppc_fp128 } { half 1.5, bfloat -0.0,
  float 0x7FF4000000000000, double 0.1, x86_fp80 0xKC000A123456789ABCDEF,
  fp128 0xL0123456789ABCDEF4000000000000001, ppc_fp128 0xM3FF00000000000003C90000000000000 }
@arrays = global { [2 x i16], [2 x half], [2 x double], [2 x i24], [0 x i8] } { [2 x i16] [i16 1, i16 -1],
  [2 x half] [half 1.0, half 2.0], [2 x double] [double 1.0, double -2.0], [2 x i24] [i24 1, i24 2], [0 x i8] [] }
@vectors = global { <2 x i8>, <3 x float>, <2 x i128>, <2 x ptr>, <2 x i1> } { <2 x i8> <i8 1, i8 undef>,
  <3 x float> splat (float 2.0), <2 x i128> splat (i128 -3), <2 x ptr> <ptr @any, ptr @any>, <2 x i1> splat (i1 true) }
@structure = global %named { i8 1, %packed <{ i8 2, i32 3 }>, %0 zeroinitializer }
@addresses = global [7 x ptr] [ptr getelementptr inbounds nuw (%named, ptr @structure, i64 0, i32 1),
  ptr getelementptr inrange(-4, 8) (i8, ptr @member, i64 4), ptr inttoptr (i64 8 to ptr),
  ptr dso_local_equivalent @declared, ptr no_cfi @declared, ptr ptrauth (ptr @declared, i32 1, i64 7, ptr @any),
  ptr blockaddress(@labelled, %second)]
@narrow = global ptr addrspace(1) getelementptr inrange(-4, 8) (i8, ptr addrspace(1) addrspacecast (ptr @member to ptr addrspace(1)), i32 4)
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @any to i64), i64 ptrtoint (ptr @exact to i64)) to i32)
@last = global i64 xor (i64 add (i64 ptrtoaddr (ptr @any to i64), i64 1), i64 2)

@alias = weak hidden unnamed_addr alias i8, getelementptr (i8, ptr @member, i64 1), partition "part"
@thread_alias = thread_local(initialexec) alias i32, ptr @initial
@chosen = internal ifunc void (), ptr @labelled

declare !note !0 extern_weak void @declared()
declare cc 300 void @numbered() addrspace(2)
declare riscv_vls_cc(256) void @vector_length()
declare cheriot_librarycallcc void @library()

define ptr @labelled() unnamed_addr section "text" partition "part" comdat($any) align 32 gc "shadow-stack"
    prefix i32 1 prologue i8 2 personality ptr @declared !note !0 {
  br label %first
first:
  br label %second
second:
  ret ptr blockaddress(@labelled, %first)
third:
  unreachable
}

define internal ptr @1() {
  ret ptr blockaddress(@labelled, %third)
}

attributes #0 = { "bss-section"="zeros" }

!named = !{!0}
!empty = !{}
!0 = !{ptr @alias}
