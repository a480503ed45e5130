; Operands in Intel's syntax have the precedences of C. Directives, and AT&T's syntax, have those of GNU as.
; TARGET: x86_64
; OUT: 32 1 -4 124 7 7

@format = private constant [25 x i8] c"%ld %ld %ld %ld %ld %ld\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %shift = call i64 asm inteldialect "mov $0, 1 << 2 + 3", "=r"()
  %bits = call i64 asm inteldialect "mov $0, 1 | 2 & 4", "=r"()
  %sign = call i64 asm inteldialect "mov $0, -8 >> 1", "=r"()
  %address = call i64 asm inteldialect "lea $0, [$1 + 2 + 1 << 3]", "=r,r"(i64 100)
  %directive = call i64 asm inteldialect ".set .Lseven${:uid}, 1 << 2 + 3\0Amov $0, .Lseven${:uid}", "=r"()
  %other = call i64 asm "mov $$1 << 2 + 3, $0", "=r"()
  call i32 (ptr, ...) @printf(ptr @format, i64 %shift, i64 %bits, i64 %sign, i64 %address, i64 %directive, i64 %other)
  ret i32 0
}
