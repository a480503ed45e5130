@counter = dso_local global i32 0

define i32 @answer() {
  ret i32 42
}

define ptr @address() {
  ret ptr @counter
}
