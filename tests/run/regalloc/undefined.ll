; Vectors that are built on undefined ones, and a frozen value whose readers must agree.
; FLAGS: -enable-pass=processimpdefs -enable-pass=rename-independent-subregs
; ALLOCATORS: basic pbqp ion
; OUT: 42 7 0
@format = private constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define <4 x i32> @build(i32 %x, i32 %y) noinline {
  %one = insertelement <4 x i32> poison, i32 %x, i32 1
  %two = insertelement <4 x i32> %one, i32 %y, i32 3
  ret <4 x i32> %two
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
  %vector = call <4 x i32> @build(i32 42, i32 7)
  %x = extractelement <4 x i32> %vector, i32 1
  %y = extractelement <4 x i32> %vector, i32 3
  %zero = call i32 @frozen(i1 true, i32 5)
  call i32 (ptr, ...) @printf(ptr @format, i32 %x, i32 %y, i32 %zero)
  ret i32 0
}
