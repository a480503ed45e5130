; Each line is the old value of an operation, and so the result of the one before.
; LINK: -latomic
; OUT: 12 -9 5 5 0 7 6 2 0
; OUT: 1.5 3.75 3.75 -1
; OUT: wide 1 2 5 1 9
; OUT: misaligned 3 7 7 0 8

@words = constant [28 x i8] c"%d %d %d %d %d %d %d %d %d\0A\00"
@floats = constant [13 x i8] c"%g %g %g %g\0A\00"
@five = constant [19 x i8] c"%s %d %d %d %d %d\0A\00"
@wide.name = constant [5 x i8] c"wide\00"
@misaligned.name = constant [11 x i8] c"misaligned\00"
declare i32 @printf(ptr, ...)

define void @integers(ptr %p) noinline {
  store atomic i32 12, ptr %p seq_cst, align 4
  %a = atomicrmw nand ptr %p, i32 10 seq_cst
  %b = atomicrmw max ptr %p, i32 5 acquire
  %c = atomicrmw umin ptr %p, i32 -1 release
  %d = atomicrmw uinc_wrap ptr %p, i32 5 monotonic
  %e = atomicrmw udec_wrap ptr %p, i32 7 monotonic
  %f = atomicrmw xor ptr %p, i32 1 acq_rel
  %g = atomicrmw usub_cond ptr %p, i32 4 monotonic
  %h = atomicrmw usub_sat ptr %p, i32 4 monotonic
  %i = load atomic i32, ptr %p seq_cst, align 4
  call i32 (ptr, ...) @printf(ptr @words, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h, i32 %i)
  ret void
}

define void @doubles(ptr %p) noinline {
  store atomic double 1.5, ptr %p release, align 8
  %a = atomicrmw fadd ptr %p, double 2.25 seq_cst
  %b = atomicrmw fmax ptr %p, double 0x7FF8000000000000 seq_cst
  %c = atomicrmw xchg ptr %p, double -1.0 seq_cst
  %d = load atomic double, ptr %p acquire, align 8
  call i32 (ptr, ...) @printf(ptr @floats, double %a, double %b, double %c, double %d)
  ret void
}

define i32 @high(i128 %value) noinline {
  %shifted = lshr i128 %value, 64
  %half = trunc i128 %shifted to i32
  ret i32 %half
}

define void @wide(ptr %p) noinline {
  store atomic i128 u0x1ffffffffffffffff, ptr %p seq_cst, align 16
  %carries = atomicrmw add ptr %p, i128 1 seq_cst
  %carried = atomicrmw umax ptr %p, i128 u0x50000000000000000 seq_cst
  %pair = cmpxchg ptr %p, i128 u0x50000000000000000, i128 u0x90000000000000000 seq_cst acquire
  %seen = extractvalue { i128, i1 } %pair, 0
  %succeeded = extractvalue { i128, i1 } %pair, 1
  %last = load atomic i128, ptr %p seq_cst, align 16
  %a = call i32 @high(i128 %carries)
  %b = call i32 @high(i128 %carried)
  %c = call i32 @high(i128 %seen)
  %d = zext i1 %succeeded to i32
  %e = call i32 @high(i128 %last)
  call i32 (ptr, ...) @printf(ptr @five, ptr @wide.name, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e)
  ret void
}

define void @misaligned(ptr %p) noinline {
  store atomic i32 3, ptr %p seq_cst, align 1
  %a = atomicrmw add ptr %p, i32 4 seq_cst, align 1
  %pair = cmpxchg ptr %p, i32 6, i32 1 seq_cst seq_cst, align 1
  %b = extractvalue { i32, i1 } %pair, 0
  %succeeded = extractvalue { i32, i1 } %pair, 1
  %c = atomicrmw xchg ptr %p, i32 8 seq_cst, align 1
  %d = zext i1 %succeeded to i32
  %e = load atomic i32, ptr %p seq_cst, align 1
  call i32 (ptr, ...) @printf(ptr @five, ptr @misaligned.name, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e)
  ret void
}

define i32 @main() {
  %memory = alloca i128, align 16
  %odd = getelementptr i8, ptr %memory, i64 1
  call void @integers(ptr %memory)
  call void @doubles(ptr %memory)
  call void @wide(ptr %memory)
  call void @misaligned(ptr %odd)
  ret i32 0
}
