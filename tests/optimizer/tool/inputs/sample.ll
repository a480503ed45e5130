@counter = global i32 0

define i32 @twice(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %unused = mul i32 %y, %y
  %sum = add i32 %y, %y
  ret i32 %sum
}

define i32 @main() {
  %r = call i32 @twice(i32 21)
  ret i32 %r
}
