; Each listed access faults at just the address that its section gives, and each listed function has its extent.
; OUT: covered: listed, features 7, has the size of its arguments
; OUT: covered: plain, features 1
; OUT: load: in listed, in atomics
; OUT: store: in listed, in atomics
; OUT: update: in listed, in atomics
; OUT: other: in listed, not in atomics
; OUT: tagged: in plain, with 77

define i64 @listed(ptr %load, ptr %store, ptr %update, ptr %other, i64, i64, i64, i64, i64, i64 %last) !pcsections !0 {
  %a = load atomic i64, ptr %load acquire, align 8, !pcsections !2
  %b = add i64 %a, %last
  store atomic i64 %b, ptr %store release, align 8, !pcsections !2
  %c = atomicrmw fadd ptr %update, double 1.0 seq_cst, !pcsections !2
  %d = load volatile i64, ptr %other
  ret i64 %d
}

define i64 @plain(ptr %p, i64 %x) !pcsections !1 {
  %a = load i64, ptr %p, !pcsections !3
  %b = add i64 %a, %x
  ret i64 %b
}

!0 = !{!"sanmd_covered2!C", !{i64 3}}
!1 = !{!"sanmd_covered2!C", !{i64 1}}
!2 = !{!"sanmd_atomics2!C"}
!3 = !{!"tagged", !{i32 77}}
