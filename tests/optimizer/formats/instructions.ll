; Every instruction, with its flags, also where its operands are defined later in the layout.
; REQUIRES: llvm-as-22 llvm-dis-22
; RUN: bash %S/inputs/round-trip.sh %s
; CHECK-NOT: warning
; CHECK: define i32 @forward(
source_filename = "instructions"

declare i32 @personality(...)
declare i32 @variadic(i32, ...)
declare float @real(float)
declare void @nothing()
declare i64 @llvm.read_register.i64(metadata)

define void @arithmetic(i32 %a, i32 %b, float %x, <2 x double> %v) {
  %add = add nuw nsw i32 %a, %b
  %sub = sub nsw i32 %a, -1
  %mul = mul nuw i32 %a, %b
  %udiv = udiv exact i32 %a, %b
  %sdiv = sdiv i32 %a, %b
  %urem = urem i32 %a, %b
  %srem = srem i32 %a, %b
  %shl = shl nsw i32 %a, %b
  %lshr = lshr exact i32 %a, %b
  %ashr = ashr exact i32 %a, %b
  %and = and i32 %a, %b
  %or = or disjoint i32 %a, %b
  %xor = xor i32 %a, %b
  %fadd = fadd fast float %x, %x
  %fsub = fsub nnan ninf float %x, %x
  %fmul = fmul nsz arcp <2 x double> %v, %v
  %fdiv = fdiv contract afn float %x, %x
  %frem = frem reassoc float %x, %x
  %fneg = fneg nsz float %x
  %icmp = icmp samesign sle i32 %a, %b
  %fcmp = fcmp nnan une <2 x double> %v, %v
  %select = select nnan <2 x i1> %fcmp, <2 x double> %v, <2 x double> %fmul
  %"a name" = freeze i32 %a
  ret void
}

define void @casts(i32 %a, float %x, ptr %p) {
  %1 = trunc nuw nsw i32 %a to i7
  %2 = zext nneg i32 %a to i200
  %3 = sext i32 %a to i64
  %4 = fptoui float %x to i8
  %5 = fptosi float %x to i8
  %6 = uitofp nneg i32 %a to bfloat
  %7 = sitofp i32 %a to fp128
  %8 = fptrunc afn float %x to half
  %9 = fpext nnan float %x to x86_fp80
  %10 = ptrtoint ptr %p to i32
  %11 = ptrtoaddr ptr %p to i64
  %12 = inttoptr i32 %a to ptr
  %13 = bitcast i32 %a to <4 x i8>
  %14 = addrspacecast ptr %p to ptr addrspace(3)
  ret void
}

define void @memory(ptr %p, i64 %n, <2 x i64> %offsets) {
  %one = alloca i32, align 4294967296
  %many = alloca { i8, i64 }, i64 %n, align 8, addrspace(5)
  %arguments = alloca inalloca i32
  %error = alloca swifterror ptr
  %plain = load i32, ptr %p, align 1024, !range !0, !custom !1, !another !0
  %volatile = load volatile i8, ptr %p
  %atomic = load atomic i32, ptr %p syncscope("agent") acquire, align 4
  store volatile i32 %plain, ptr %p, align 2
  store atomic i32 %plain, ptr %p syncscope("singlethread") release, align 4
  fence syncscope("workgroup") seq_cst
  %pair = cmpxchg weak volatile ptr %p, i32 0, i32 1 acq_rel monotonic, align 8
  %old = atomicrmw volatile usub_sat ptr %p, i32 1 monotonic
  %real = atomicrmw fminimum ptr %p, float 1.0 seq_cst
  %field = getelementptr inbounds nuw { i8, [4 x i32] }, ptr %p, i64 %n, i32 1, i64 2
  %lanes = getelementptr nusw i32, ptr %p, <2 x i64> %offsets
  %next = va_arg ptr %p, double
  ret void
}

define void @members(<4 x i32> %v, { i8, [2 x float] } %s, i8 %i) {
  %lane = extractelement <4 x i32> %v, i8 %i
  %put = insertelement <4 x i32> %v, i32 %lane, i64 3
  %mixed = shufflevector <4 x i32> %v, <4 x i32> %put, <3 x i32> <i32 7, i32 poison, i32 0>
  %same = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> splat (i32 2)
  %member = extractvalue { i8, [2 x float] } %s, 1, 1
  %whole = insertvalue { i8, [2 x float] } %s, float %member, 1, 0
  ret void
}

define i32 @forward(ptr %p) {
entry:
  br label %late
early:
  %real = phi nsz float [ %x, %late ], [ %real, %early ]
  %sum = add i32 %a, %a
  %wide = sext i32 %a to i64
  %slot = alloca i8, i32 %a
  store i32 %a, ptr %q
  %chosen = select i1 %c, i32 %a, i32 %a
  %result = call i32 (i32, ...) %q(i32 %a, float %x) [ "deopt"(i32 %a) ]
  switch i32 %a, label %early [ i32 1, label %jump
                                i32 -5, label %done ]
jump:
  indirectbr ptr %q, [label %done, label %never]
done:
  ret i32 %a
never:
  unreachable
late:
  %a = load i32, ptr %p
  %x = load float, ptr %p
  %q = load ptr, ptr %p
  %c = load i1, ptr %p
  br i1 %c, label %early, label %done, !prof !2
}

define float @calls(float %x) {
  %1 = tail call fast float @real(float noundef %x) nounwind
  %2 = notail call fastcc zeroext i32 (i32, ...) @variadic(i32 1, double 2.0)
  call void @nothing() [ "first"(), "second"(i32 1, metadata !"text") ]
  %3 = call i64 @llvm.read_register.i64(metadata !3)
  call void asm sideeffect alignstack inteldialect unwind "nop", "~{memory}"()
  %4 = callbr i32 asm "", "=r,!i"() to label %5 [label %7]
5:
  %6 = musttail call float @real(float %x)
  ret float %6
7:
  ret float 0.0
}

define void @landing() personality ptr @personality {
  %result = invoke coldcc i32 (i32, ...) @variadic(i32 1, i8 2) cold to label %done unwind label %pad
done:
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @nothing]
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
  invoke void @nothing() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %done
cleanup:
  %pad = cleanuppad within none []
  call void @nothing() [ "funclet"(token %pad) ]
  cleanupret from %pad unwind label %last
last:
  %outer = catchswitch within none [label %other] unwind to caller
other:
  %all = catchpad within %outer []
  unreachable
done:
  ret void
}

!0 = !{i32 0, i32 10}
!1 = distinct !{!1, null, !"text", ptr @nothing, double 1.5, i128 -1, <2 x i8> <i8 1, i8 2>}
!2 = !{!"branch_weights", i32 1, i32 2}
!3 = !{!"sp"}
