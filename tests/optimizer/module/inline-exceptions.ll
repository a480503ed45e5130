; RUN: -passes=inline
; RUN: -passes=always-inline

@inner_type = external global ptr
@outer_type = external global ptr
declare void @throws()
declare void @quiet() nounwind
declare i32 @personality(...)
declare i32 @other_personality(...)

define internal void @cleans_up() alwaysinline personality ptr @personality {
  call void @quiet()
  call void @throws()
  invoke void @throws() to label %done unwind label %inner
inner:
  %exception = landingpad { ptr, i32 } cleanup catch ptr @inner_type
  resume { ptr, i32 } %exception
done:
  ret void
}

; CHECK-LABEL: define i32 @catches(
; CHECK: call void @quiet()
; CHECK-NEXT: invoke void @throws()
; CHECK: unwind label %outer
; CHECK: %exception = landingpad
; CHECK: cleanup
; CHECK: catch ptr @inner_type
; CHECK: catch ptr @outer_type
; CHECK-NOT: resume
; CHECK: phi { ptr, i32 } [ %caught, %outer ], [ %exception, %inner ]
; CHECK: phi i32 [ %step, %outer ], [ 2, %inner ]
define i32 @catches() personality ptr @personality {
first:
  invoke void @throws() to label %second unwind label %outer
second:
  invoke void @cleans_up() to label %done unwind label %outer
outer:
  %step = phi i32 [ 1, %first ], [ 2, %second ]
  %caught = landingpad { ptr, i32 } catch ptr @outer_type
  ret i32 %step
done:
  ret i32 0
}

; The pad receives its own phi, which a `resume` now goes round.
; CHECK-LABEL: define i32 @retries(
; CHECK: [[COUNT:%.*]] = phi i32 [ %count, %outer ], [ {{%[0-9]+}}, %inner ]
; CHECK: ret i32 [[COUNT]]
define i32 @retries(i32 %start) personality ptr @personality {
first:
  invoke void @throws() to label %stop unwind label %outer
outer:
  %count = phi i32 [ %start, %first ], [ %count, %outer ]
  %caught = landingpad { ptr, i32 } catch ptr null
  invoke void @cleans_up() to label %done unwind label %outer
done:
  ret i32 %count
stop:
  ret i32 0
}

; CHECK-LABEL: define void @gains_personality() personality ptr @personality
; CHECK: resume
define void @gains_personality() {
  call void @cleans_up()
  ret void
}

; CHECK-LABEL: define void @disagrees(
; CHECK-NEXT: call void @cleans_up()
define void @disagrees() personality ptr @other_personality {
  call void @cleans_up()
  ret void
}

; CHECK-LABEL: define void @needs_none() {
define void @needs_none() {
  call void @cleans_up() noinline
  ret void
}

; The exception that is resumed brings the values of this time round the loop, and not those of the first.
; CHECK-LABEL: define i32 @retries_twice(
; CHECK: [[NEWER:%.*]] = phi i32 [ %newer, %outer ], [ %sum, %inner ]
; CHECK-NEXT: = phi i32 [ %older, %outer ], [ [[NEWER]], %inner ]
define i32 @retries_twice() personality ptr @personality {
first:
  invoke void @throws() to label %done unwind label %outer
outer:
  %older = phi i32 [ 0, %first ], [ %newer, %outer ]
  %newer = phi i32 [ 1, %first ], [ %sum, %outer ]
  %caught = landingpad { ptr, i32 } catch ptr null
  %sum = add i32 %older, %newer
  invoke void @cleans_up() to label %result unwind label %outer
result:
  ret i32 %sum
done:
  ret i32 0
}
