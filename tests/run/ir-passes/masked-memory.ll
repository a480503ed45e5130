; Lanes 1 and 3 are chosen. The other lanes of the gather and the scatter point at nothing.
; OUT: -1 11 -3 13
; OUT: -1 10 -3 11
; OUT: -1 13 -3 10
; OUT: 10 -2 12 -4
; OUT: -2 -4 12 -4
; OUT: -4 -4 12 -2

@format = constant [13 x i8] c"%d %d %d %d\0A\00"
@memory = global <4 x i32> <i32 10, i32 11, i32 12, i32 13>
declare i32 @printf(ptr, ...)

define void @show(<4 x i32> %v) noinline {
  %a = extractelement <4 x i32> %v, i32 0
  %b = extractelement <4 x i32> %v, i32 1
  %c = extractelement <4 x i32> %v, i32 2
  %d = extractelement <4 x i32> %v, i32 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define void @show_memory() noinline {
  %v = load <4 x i32>, ptr @memory
  call void @show(<4 x i32> %v)
  ret void
}

define void @access(<4 x i32> %data, ptr %last) noinline {
  %mask = trunc <4 x i32> %data to <4 x i1>
  %even = xor <4 x i1> %mask, splat (i1 true)
  %one_pointer = insertelement <4 x ptr> zeroinitializer, ptr %last, i32 1
  %pointers = insertelement <4 x ptr> %one_pointer, ptr @memory, i32 3
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 @memory, <4 x i1> %even, <4 x i32> %data)
  call void @show(<4 x i32> %loaded)
  %expanded = call <4 x i32> @llvm.masked.expandload.v4i32(ptr @memory, <4 x i1> %even, <4 x i32> %data)
  call void @show(<4 x i32> %expanded)
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> align 4 %pointers, <4 x i1> %even, <4 x i32> %data)
  call void @show(<4 x i32> %gathered)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %data, ptr align 4 @memory, <4 x i1> %even)
  call void @show_memory()
  call void @llvm.masked.compressstore.v4i32(<4 x i32> %data, ptr @memory, <4 x i1> %even)
  call void @show_memory()
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> %data, <4 x ptr> align 4 %pointers, <4 x i1> %even)
  call void @show_memory()
  ret void
}

define i32 @main() {
  call void @access(<4 x i32> <i32 -1, i32 -2, i32 -3, i32 -4>, ptr getelementptr (i32, ptr @memory, i32 3))
  ret i32 0
}
