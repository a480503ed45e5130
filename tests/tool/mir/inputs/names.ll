; Names that need care in YAML or in a body, and globals in an order that the IR printer would change.

define ptr @"it's a \22name\22: #\0A"() {
  ret ptr @0
}

@0 = private constant i32 1
@"é" = global [2 x ptr] [ptr @1, ptr @false]

define internal i32 @1() {
  %value = load i32, ptr @"é"
  ret i32 %value
}

define double @false(double %x) {
  %root = call double asm "sqrtsd $1, $0 # it's \22quoted\22; {a|b}", "=x,x"(double %x)
  %rest = frem double %root, 2.5
  ret double %rest
}
