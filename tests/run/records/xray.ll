; Sleds do nothing until they are switched on. Then each is hit in turn, and the program still computes the same.
; OUT: off: 21 8 6
; OUT: 3 functions, 10 sleds
; OUT: always: entry
; OUT: always: custom event
; OUT: custom 2 of hello
; OUT: always: typed event
; OUT: typed 9: 4 of hello
; OUT: always: exit
; OUT: jumps: entry with argument
; OUT: jumps: tail call
; OUT: loops: entry
; OUT: loops: exit
; OUT: on: 21 8 6

@hello = constant [6 x i8] c"hello\00"

declare void @llvm.xray.customevent(ptr, i64)
declare void @llvm.xray.typedevent(i64, ptr, i64)

define i64 @always(i64 %x) "function-instrument"="xray-always" {
  call void @llvm.xray.customevent(ptr @hello, i64 2)
  call void @llvm.xray.typedevent(i64 9, ptr @hello, i64 4)
  %result = mul i64 %x, 3
  ret i64 %result
}

define i64 @jumps(ptr %next, i64 %x) "function-instrument"="xray-always" "xray-log-args"="1" {
  %is_zero = icmp eq i64 %x, 0
  br i1 %is_zero, label %trap, label %jump
trap:
  call void @llvm.xray.customevent(ptr @hello, i64 0)
  call void @llvm.xray.customevent(ptr @hello, i64 1)
  unreachable
jump:
  %result = musttail call i64 %next(ptr null, i64 %x)
  ret i64 %result
}

define i64 @small(ptr %unused, i64 %x) "xray-instruction-threshold"="200" {
  %result = add i64 %x, 1
  ret i64 %result
}

define i64 @loops(i64 %n) "xray-instruction-threshold"="200" {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
  %more = add i64 %sum, %i
  %next = sub i64 %i, 1
  %is_done = icmp eq i64 %next, 0
  br i1 %is_done, label %done, label %loop
done:
  ret i64 %more
}
