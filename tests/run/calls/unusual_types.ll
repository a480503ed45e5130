; Types that C lacks go there and back, and results that do not fit the registers go through memory.
; OUT: 1 1 1 1 1 1 1
@format = private constant [22 x i8] c"%d %d %d %d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

%all = type { <3 x i8>, <4 x i1>, <6 x i32>, <3 x float>, <16 x i32>, i200, <2 x i24> }

define %all @identity(%all %value) noinline {
  ret %all %value
}

define { <4 x i1>, <3 x i8>, <3 x float> } @few(<3 x i8> %bytes, <4 x i1> %bits, <3 x float> %floats) noinline {
  %one = insertvalue { <4 x i1>, <3 x i8>, <3 x float> } poison, <4 x i1> %bits, 0
  %two = insertvalue { <4 x i1>, <3 x i8>, <3 x float> } %one, <3 x i8> %bytes, 1
  %three = insertvalue { <4 x i1>, <3 x i8>, <3 x float> } %two, <3 x float> %floats, 2
  ret { <4 x i1>, <3 x i8>, <3 x float> } %three
}

define i32 @main() {
  %all = call %all @identity(%all { <3 x i8> <i8 1, i8 2, i8 3>, <4 x i1> <i1 1, i1 0, i1 1, i1 1>,
    <6 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6>, <3 x float> <float 1.0, float 2.0, float 3.0>,
    <16 x i32> splat (i32 7), i200 -5, <2 x i24> <i24 8, i24 -9> })
  %bytes = extractvalue %all %all, 0
  %bits = extractvalue %all %all, 1
  %six = extractvalue %all %all, 2
  %floats = extractvalue %all %all, 3
  %long = extractvalue %all %all, 4
  %wide = extractvalue %all %all, 5
  %odd = extractvalue %all %all, 6
  %few = call { <4 x i1>, <3 x i8>, <3 x float> } @few(<3 x i8> %bytes, <4 x i1> %bits, <3 x float> %floats)
  %bits.again = extractvalue { <4 x i1>, <3 x i8>, <3 x float> } %few, 0
  %bytes.again = extractvalue { <4 x i1>, <3 x i8>, <3 x float> } %few, 1
  %floats.again = extractvalue { <4 x i1>, <3 x i8>, <3 x float> } %few, 2
  %a = bitcast <3 x i8> %bytes.again to i24
  %b = bitcast <4 x i1> %bits.again to i4
  %c = extractelement <6 x i32> %six, i32 5
  %d = extractelement <3 x float> %floats.again, i32 2
  %e = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %long)
  %g = extractelement <2 x i24> %odd, i32 1
  %a.holds = icmp eq i24 %a, u0x030201
  %b.holds = icmp eq i4 %b, -3
  %c.holds = icmp eq i32 %c, 6
  %d.holds = fcmp oeq float %d, 3.0
  %e.holds = icmp eq i32 %e, 112
  %f.holds = icmp eq i200 %wide, -5
  %g.holds = icmp eq i24 %g, -9
  call i32 (ptr, ...) @printf(ptr @format, i1 zeroext %a.holds, i1 zeroext %b.holds, i1 zeroext %c.holds,
    i1 zeroext %d.holds, i1 zeroext %e.holds, i1 zeroext %f.holds, i1 zeroext %g.holds)
  ret i32 0
}
