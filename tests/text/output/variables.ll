; Variables go to the sections that linkers expect, and the text assembles to the same object.
; RUN: -relocation-model=pic
; CHECK: .data
; CHECK: padded:
; CHECK-NEXT: .byte 1
; CHECK-NEXT: .zero 3
; CHECK-NEXT: .long 2
; CHECK: .bss
; CHECK: zero:
; CHECK: .section .rodata.str1.1,"aMS",@progbits,1
; CHECK-NEXT: .type .Lstring,@object
; CHECK: .section .rodata.str2.2,"aMS",@progbits,2
; CHECK: .section .rodata.cst8,"aM",@progbits,8
; CHECK: .section .rodata,"a",@progbits
; CHECK: distance:
; CHECK-NEXT: .long padded-distance
; CHECK: .section .data.rel.ro,"aw",@progbits
; CHECK: .quad padded+4
; CHECK: .section .tdata,"awT",@progbits
; CHECK: .section .tbss,"awT",@nobits
; CHECK: .section .data.once,"awG",@progbits,once,comdat
; CHECK-NEXT: .weak once
; CHECK: .comm common,4,4
; CHECK: .section "my-section","aw",@progbits
; CHECK: bits:
; CHECK-NEXT: .byte 5
; CHECK: cut:
; CHECK-NEXT: .quad 5

; RUN: -data-sections
; CHECK: .section .data.padded,"aw",@progbits
; CHECK: .section .bss.zero,"aw",@nobits
; CHECK: .section .rodata.address,"a",@progbits

; SETUP: llc-rs -mtriple=x86_64 -relocation-model=pic %s -filetype=obj -o ours.o
; SETUP: llc-rs -mtriple=x86_64 -relocation-model=pic %s -o - | as -o printed.o
; RUN: diff <(%S/../assembler/inputs/describe.sh ours.o) <(%S/../assembler/inputs/describe.sh printed.o) && echo same
; CHECK: same

$once = comdat any

@padded = hidden global { i8, i32 } { i8 1, i32 2 }
@zero = global [100 x i32] zeroinitializer
@string = private unnamed_addr constant [3 x i8] c"hi\00"
@wide = internal unnamed_addr constant [2 x i16] [i16 104, i16 0]
@number = internal unnamed_addr constant double 1.5
@distance = hidden constant i32 trunc (i64 sub (i64 ptrtoint (ptr @padded to i64), i64 ptrtoint (ptr @distance to i64)) to i32)
@address = constant [2 x ptr] [ptr getelementptr (i8, ptr @padded, i64 4), ptr @string]
@local = thread_local global i32 1
@local_zero = thread_local global i64 0
@once = linkonce_odr global x86_fp80 0xK3FFF8000000000000000, comdat
@common = common global i32 0
@placed = global i128 -2, section "my-section"
@bits = global <4 x i1> <i1 1, i1 0, i1 1, i1 0>
@"odd name" = protected alias i32, ptr @zero
@cut = global ptr inttoptr (i128 18446744073709551621 to ptr)
