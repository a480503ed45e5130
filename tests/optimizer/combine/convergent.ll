; The result of a convergent call depends on which threads reach it together, so it stays ahead of the branch.
; RUN: -passes=instcombine
; CHECK: %votes = call i32 @vote(i32 %x)
; CHECK-NEXT: br i1 %c
define void @not_sunk(i1 %c, i32 %x) convergent {
  %votes = call i32 @vote(i32 %x)
  br i1 %c, label %some, label %done
some:
  call void @use(i32 %votes)
  br label %done
done:
  ret void
}

declare i32 @vote(i32) convergent speculatable memory(none) nounwind willreturn
declare void @use(i32)
