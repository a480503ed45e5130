.globl exported, "with space"
.weak optional, overridable
.hidden exported
.type exported, @function
.text
exported:
  .cfi_startproc
  push %rbp
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset %rbp, 0
  mov %rsp, %rbp
  .cfi_def_cfa_register 6
  jz 1f
  .cfi_remember_state
  pop %rbp
  .cfi_def_cfa rsp, 8
  .cfi_restore rbp
  ret
1: .cfi_restore_state
  call optional
  lea .Lelsewhere(%rip), %rax
  jmp overridable
  .cfi_endproc
.size exported, . - exported
.pushsection .text.other, "axG", @progbits, overridable, comdat
overridable:
.Lelsewhere: ret
.section .rodata.str1.1, "aMS", @progbits, 1
  .asciz "text"
.previous
  nop
.popsection
  int3
.section .tdata, "awT", @progbits
variable: .long 1
.section own, "aw"
.subsection 1
  .byte 2
.subsection 0
"with space": .byte 1
.section .init_array
  .quad exported
.section own
  .byte 3
.comm shared, 24, 8
.local private
.comm private, 12, 4
.lcomm small, 4
.symver exported, exported@VERSION_1
