; RUN: -passes=simplifycfg
declare void @effect(i32)
declare void @stop() noreturn
declare i32 @personality(...)

; CHECK-LABEL: @diamond(
; CHECK: %sum = add nsw i32 %x, 1
; CHECK: select i1 %c, i32 %sum, i32 %x
; CHECK-NOT: br
define i32 @diamond(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  %sum = add nsw i32 %x, 1
  br label %join
else:
  br label %join
join:
  %r = phi i32 [%sum, %then], [%x, %else]
  ret i32 %r
}

; CHECK-LABEL: @may_trap(
; CHECK: br i1 %c
; CHECK: load i32, ptr %p
; CHECK: br i1 %d
; CHECK: sdiv
define i32 @may_trap(i1 %c, i1 %d, ptr %p, i32 %x) {
entry:
  br i1 %c, label %read, label %middle
read:
  %loaded = load i32, ptr %p
  br label %middle
middle:
  %y = phi i32 [%loaded, %read], [0, %entry]
  br i1 %d, label %divide, label %done
divide:
  %quotient = sdiv i32 %y, %x
  br label %done
done:
  %r = phi i32 [%quotient, %divide], [%y, %middle]
  ret i32 %r
}

; A load that moves keeps no promise that binds.
; CHECK-LABEL: @safe_load(
; CHECK: load i32, ptr %p, align 4{{$}}
; CHECK-NEXT: select
define i32 @safe_load(i1 %c, ptr dereferenceable(4) align 4 %p) {
entry:
  br i1 %c, label %read, label %done
read:
  %loaded = load i32, ptr %p, align 4, !noundef !{}
  br label %done
done:
  %r = phi i32 [%loaded, %read], [0, %entry]
  ret i32 %r
}

; CHECK-LABEL: @predictable(
; CHECK: br i1 %c
define i32 @predictable(i1 %c, i32 %x) {
entry:
  br i1 %c, label %rare, label %done, !prof !{!"branch_weights", i32 1, i32 2000}
rare:
  %y = mul i32 %x, %x
  br label %done
done:
  %r = phi i32 [%y, %rare], [%x, %entry]
  ret i32 %r
}

; The second condition may be poison where the first decides.
; CHECK-LABEL: @joined(
; CHECK: [[BOTH:%.*]] = select i1 %c, i1 %small, i1 false
; CHECK-NEXT: br i1 [[BOTH]], label %then, label %done
define void @joined(i1 %c, i32 %x) {
entry:
  br i1 %c, label %second, label %done
second:
  %small = icmp slt i32 %x, 5
  br i1 %small, label %then, label %done
then:
  call void @effect(i32 1)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @implied(
; CHECK-NOT: @effect(i32 2)
define void @implied(i32 %x) {
entry:
  %small = icmp ult i32 %x, 5
  br i1 %small, label %inner, label %done
inner:
  call void @effect(i32 1)
  %large = icmp ugt i32 %x, 9
  br i1 %large, label %never, label %done
never:
  call void @effect(i32 2)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @guarded_store(
; CHECK: [[VALUE:%.*]] = select i1 %c, i32 2, i32 1
; CHECK-NEXT: store i32 [[VALUE]], ptr %p
; CHECK: br i1 %d
define void @guarded_store(i1 %c, i1 %d, ptr %p, ptr %q) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %again, label %middle
again:
  store i32 2, ptr %p
  br label %middle
middle:
  br i1 %d, label %other, label %done
other:
  store i32 3, ptr %q
  br label %done
done:
  ret void
}

; CHECK-LABEL: @dead_ends(
; CHECK-NEXT: entry:
; CHECK-NEXT: call void @stop()
; CHECK-NEXT: unreachable
define void @dead_ends(i1 %c) {
entry:
  br i1 %c, label %undefined, label %stops
undefined:
  store i32 0, ptr null
  ret void
stops:
  call void @stop()
  call void @effect(i32 1)
  ret void
}

; CHECK-LABEL: @idle_pad(
; CHECK: call void @effect(i32 1)
; CHECK: invoke void @effect(i32 2)
define void @idle_pad() personality ptr @personality {
entry:
  invoke void @effect(i32 1) to label %next unwind label %idle
next:
  invoke void @effect(i32 2) to label %done unwind label %catching
done:
  ret void
idle:
  %first = landingpad {ptr, i32} cleanup
  resume {ptr, i32} %first
catching:
  %second = landingpad {ptr, i32} catch ptr null
  resume {ptr, i32} %second
}

; CHECK-LABEL: @endless(
; CHECK: br label %loop
; CHECK: br label %loop
define void @endless() {
entry:
  br label %loop
loop:
  br label %latch
latch:
  br label %loop
}

; CHECK-LABEL: @deoptimizes(
; CHECK: %result = call
; CHECK-NEXT: ret i32 %result
define i32 @deoptimizes(i1 %fails) {
entry:
  br i1 %fails, label %leave, label %done
leave:
  %result = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %result
done:
  ret i32 0
}

declare i32 @llvm.experimental.deoptimize.i32(...)
