; A comment, a string, assembly and a name beyond ASCII: grüß.
source_filename = "saved.c"
module asm ".globl marker"
module asm "marker: .byte 1"

@"gr\C3\BC\C3\9F" = global [3 x i8] c"a;\0A"

define i32 @add(i32 %x) #0 {
entry:
  %old = load i32, ptr @"gr\C3\BC\C3\9F" ; and another comment
  %total = add i32 %old, %x
  ret i32 %total
}

attributes #0 = { nounwind }
