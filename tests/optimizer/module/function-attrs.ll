; Each function is followed by its own attributes.
; RUN: -passes=function-attrs | %S/inputs/spell-attributes.sh

@kept = global ptr null
declare noalias ptr @malloc(i64)
declare void @abort() noreturn nounwind
declare void @unknown()
declare i32 @personality(...)

; CHECK: @copy(ptr writeonly captures(none) %to, ptr readonly captures(none) %from, ptr readnone captures(none) %unused)
; CHECK-SAME: { nounwind norecurse willreturn nofree nosync memory(argmem: readwrite) }
define void @copy(ptr %to, ptr %from, ptr %unused) {
  %slot = alloca i32
  %value = load i32, ptr %from
  store i32 %value, ptr %slot
  store i32 %value, ptr %to
  ret void
}

; CHECK: @keeps(ptr readnone %p)
define void @keeps(ptr %p) {
  store ptr %p, ptr @kept
  ret void
}

; CHECK: @same(ptr readnone returned captures(ret: address, provenance) %p)
; CHECK-SAME: memory(none)
define ptr @same(ptr %p) {
  ret ptr %p
}

; Recursion may not end.
; CHECK: @even(ptr readonly captures(none) %p, i1 %more) { nounwind nofree nosync memory(argmem: read) }
define i8 @even(ptr %p, i1 %more) {
  br i1 %more, label %again, label %done
again:
  %r = call i8 @odd(ptr %p, i1 %more)
  ret i8 %r
done:
  ret i8 0
}

; CHECK: @odd(ptr readonly captures(none) %p, i1 %more) { nounwind nofree nosync memory(argmem: read) }
define i8 @odd(ptr %p, i1 %more) {
  %byte = load i8, ptr %p
  %r = call i8 @even(ptr %p, i1 %more)
  ret i8 %byte
}

; CHECK: define noalias ptr @fresh(
define ptr @fresh() {
  %p = call ptr @malloc(i64 8)
  ret ptr %p
}

; CHECK: define ptr @shared(
define ptr @shared() {
  %p = call ptr @malloc(i64 8)
  store ptr %p, ptr @kept
  ret ptr %p
}

; CHECK: define nonnull ptr @address(
define ptr @address() {
  ret ptr @kept
}

; CHECK: @fails() { noreturn nounwind }
define void @fails() {
  call void @abort()
  ret void
}

; CHECK: @spins() { noreturn nounwind norecurse nofree nosync memory(none) }
define void @spins() {
  br label %loop
loop:
  br label %loop
}

; CHECK: @polls(
; CHECK-SAME: { nounwind norecurse nofree memory(argmem: readwrite, inaccessiblemem: readwrite) }
define i32 @polls(ptr %p) {
  %value = load volatile i32, ptr %p
  ret i32 %value
}

; An exception of another type passes by.
; CHECK: @catches_some() personality
define void @catches_some() personality ptr @personality {
  invoke void @unknown() to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } catch ptr @kept
  ret void
done:
  ret void
}

; CHECK: @catches_all() { nounwind }
define void @catches_all() personality ptr @personality {
  invoke void @unknown() to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } catch ptr null
  ret void
done:
  ret void
}

; CHECK: @inexact(ptr %p) {{\{$}}
define linkonce_odr void @inexact(ptr %p) {
  ret void
}
