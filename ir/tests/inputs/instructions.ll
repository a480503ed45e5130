source_filename = "instructions.c"
target datalayout = "e-p:64:64-i64:64-i128:128"
target triple = "x86_64-unknown-linux-gnu"

%pair = type { i32, [2 x i16] }

@table = global [2 x ptr] [ptr blockaddress(@control, %"second way"), ptr blockaddress(@control, %2)]

define i32 @arithmetic(i32 %a, float %0, <4 x i32> %v) {
  %2 = add nuw nsw i32 %a, -1
  %3 = sdiv exact i32 %2, 7
  %4 = or disjoint i32 %3, 8
  %5 = fmul fast float %0, 1.500000e+00
  %6 = fneg nnan nsz float %5
  %7 = fcmp ninf ult float %6, 0x3FB99999A0000000
  %8 = icmp samesign sle <4 x i32> %v, splat (i32 3)
  %9 = select <4 x i1> %8, <4 x i32> %v, <4 x i32> zeroinitializer
  %10 = shufflevector <4 x i32> %9, <4 x i32> poison, <2 x i32> <i32 3, i32 poison>
  %11 = insertelement <2 x i32> %10, i32 %4, i64 1
  %12 = extractelement <2 x i32> %11, i8 0
  %13 = zext nneg i32 %12 to i65
  %14 = trunc nuw i65 %13 to i32
  %15 = fpext contract float %6 to x86_fp80
  %"a name" = freeze i32 %14
  ret i32 %"a name"
}

define void @memory(ptr %p, i64 %n, <2 x i64> %offsets) {
entry:
  %slot = alloca %pair, align 4
  %many = alloca i8, i64 %n, align 64
  %field = getelementptr inbounds nuw %pair, ptr %slot, i64 0, i32 1, i64 %n
  %spread = getelementptr nusw i8, ptr %p, <2 x i64> %offsets
  %whole = load volatile %pair, ptr %slot, align 4, !nontemporal !0
  %part = extractvalue %pair %whole, 1, 0
  %again = insertvalue %pair %whole, i16 %part, 1, 1
  store atomic i16 %part, ptr %field syncscope("singlethread") release, align 2
  %old = load atomic volatile i64, ptr %p syncscope("agent") acquire, align 8
  %swap = cmpxchg weak volatile ptr %p, i64 %old, i64 %n acq_rel monotonic, align 16
  %sum = atomicrmw fadd ptr %p, double -0.000000e+00 seq_cst, align 8
  %next = va_arg ptr %p, i32
  fence seq_cst
  ret void
}

define i8 @control(i8 %x, ptr %target) {
  switch i8 %x, label %2 [
    i8 -128, label %"second way"
    i8 1, label %1
  ]

1:
  indirectbr ptr %target, [label %"second way", label %2]

"second way":
  %count = phi i8 [ 0, %0 ], [ 1, %1 ], [ %more, %"second way" ]
  %more = add i8 %count, 1
  br i1 true, label %"second way", label %2, !prof !1

2:
  callbr void asm sideeffect inteldialect "jmp ${0:l}", "!i"()
          to label %3 [label %4]

3:
  unreachable

4:
  ret i8 %x
}

declare i32 @personality(...)

declare win64cc signext i8 @callee(ptr, ...)

define void @unwinding(ptr %p) personality ptr @personality {
  %1 = invoke win64cc signext i8 (ptr, ...) @callee(ptr nonnull %p, i32 inreg 1) #0 [ "deopt"(i32 1, ptr %p), "other"() ]
          to label %fine unwind label %pad

fine:
  %2 = notail call nnan float %p()
  ret void

pad:
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [1 x ptr] [ptr @table]
  resume { ptr, i32 } %caught
}

define void @funclets(ptr %p) personality ptr @personality {
  invoke void %p()
          to label %done unwind label %dispatch

dispatch:
  %choice = catchswitch within none [label %handler] unwind label %cleanup

handler:
  %handling = catchpad within %choice [ptr null, i32 64]
  catchret from %handling to label %done

cleanup:
  %cleaning = cleanuppad within none []
  cleanupret from %cleaning unwind to caller

done:
  ret void
}

define void @forward(ptr %p, ...) {
  musttail call void (ptr, ...) %p(ptr %p, ...)
  ret void
}

attributes #0 = { cold }

!0 = !{i32 1}
!1 = !{!"branch_weights", i32 1, i32 2000}
