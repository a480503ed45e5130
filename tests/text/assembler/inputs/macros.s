.data
.macro pair first, second=7
  .byte \first, \second
.endm
.macro list width:req, values:vararg
  .\width \values
.endm
.macro countdown from
  .if \from == 0
    .exitm
  .endif
  .byte \from
  countdown (\from-1)
.endm
.macro named name
  .globl \name\()_end
  .Lonce\@: .ascii "\name"
  \name\()_end: .byte . - .Lonce\@
.endm
pair 1
pair 2 3
pair second=4, first=5
PAIR 1 + 1, "6"
list short, 1, 2, 3
countdown 3
named one
named three
.purgem pair
index = 0
.rept 3
  .irp step, 10, 20
    .byte index + \step
  .endr
  index = index + 1
.endr
.irpc digit, 123
  .byte \digit
.endr
.ifdef one_end; .byte 1; .else; .byte 2; .endif
.ifndef absent; .byte 3; .endif
.if 0
  .if garbage ]
  .else
    .error "skipped"
  .endif
.elseif index == 3
  .byte 4
.else
  .byte 5
.endif
.ifc a,a; .byte 6; .endif
.ifnb ; .byte 7; .endif
.iflt -1; .byte 8; .endif
