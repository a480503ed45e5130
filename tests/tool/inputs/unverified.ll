$helper = comdat any

@unrelated_data = global i32 1
@counter = internal global ptr @unrelated_data
@other_name = alias i32 (), ptr @unrelated

define i32 @unrelated() {
  ret i32 1
}

define internal fastcc i32 @helper(ptr %p) comdat {
  %value = call i32 @unrelated()
  ret i32 %value
}

define i32 @broken() {
  %early = add i32 %late, 1
  %late = call fastcc i32 @helper(ptr @counter)
  %other = call i32 @other_name()
  ret i32 %early
}
