; The word that holds the address of a caught type is no symbol of the object, while that of the routine is.
; RUN: -relocation-model=pic
; CHECK-NOT: .weak
; CHECK: .LDW.ref.type:
; CHECK: .weak DW.ref.routine
@type = external constant ptr
declare i32 @routine(...)
declare void @thrower()

define void @catcher() personality ptr @routine {
  invoke void @thrower() to label %done unwind label %pad
pad:
  landingpad {ptr, i32} catch ptr @type
  br label %done
done:
  ret void
}
