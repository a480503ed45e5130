; An undefined operand whose value cannot show, and a frozen value whose readers must agree.
; FLAGS: -enable-pass=processimpdefs -enable-pass=rename-independent-subregs
; ALLOCATORS: basic pbqp ion
; OUT: -1 7 0
@format = private constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)

@flag = global i32 0

define i32 @covered(i1 %which, i32 %mask) noinline {
entry:
  br i1 %which, label %other, label %join
other:
  store volatile i32 7, ptr @flag
  br label %join
join:
  %any = phi i32 [ undef, %entry ], [ undef, %other ]
  %ones = or i32 %any, %mask
  ret i32 %ones
}

define i32 @frozen(i1 %which, i32 %unused) noinline {
entry:
  br i1 %which, label %other, label %join
other:
  br label %join
join:
  %any = phi i32 [ undef, %entry ], [ undef, %other ]
  %fixed = freeze i32 %any
  %more = add i32 %fixed, %unused
  %less = sub i32 %more, %fixed
  %zero = sub i32 %less, %unused
  ret i32 %zero
}

define i32 @main() {
  %x = call i32 @covered(i1 true, i32 -1)
  %y = load i32, ptr @flag
  %zero = call i32 @frozen(i1 true, i32 5)
  call i32 (ptr, ...) @printf(ptr @format, i32 %x, i32 %y, i32 %zero)
  ret i32 0
}
