source_filename = "a\0A.error"

@"b; .error # // c" = global ptr @"d\0A.error", section "s\0A.error"
@"d\0A.error" = internal global ptr @"a \22quoted\22 name"

define ptr @"a \22quoted\22 name"() {
  call void @"c\0A.error"()
  call void @"e,\22"()
  store ptr @"a \22quoted\22 name", ptr @"d\0A.error"
  ret ptr @"b; .error # // c"
}

define void @"c\0A.error"() {
  call void asm sideeffect "", "i"(ptr @"d\0A.error")
  ret void
}

declare void @"e,\22"()
