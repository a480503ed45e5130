; A program's own definition replaces that of a library, also for the library's tail calls, in assembly as in objects.
; SETUP: echo 'int replaced(void) { return 7; } int caller(void); int main(void) { return caller(); }' > main.c
; SETUP: llc-rs -relocation-model=pic %s -o text.s && cc -shared text.s -o libtext.so
; SETUP: llc-rs -relocation-model=pic -filetype=obj %s -o object.o && cc -shared object.o -o libobject.so
; RUN: cc main.c ./libtext.so -o main && ./main
; RUN: cc main.c ./libobject.so -o main && ./main
; EXIT: 7

define i32 @replaced() {
  ret i32 1
}

define i32 @caller() {
  %result = tail call i32 @replaced()
  ret i32 %result
}
