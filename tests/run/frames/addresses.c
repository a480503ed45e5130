// The addresses of frames and of returns agree with each other.
// TARGET: x86_64
// CFLAGS: -fno-omit-frame-pointer -fno-optimize-sibling-calls -fstack-protector-all
// OUT: 1 1 1 1
// OUT: 1 1
#include <stdio.h>
#include <pthread.h>

__attribute__((noinline)) void inner(void *outer_frame, void *outer_return) {
  void **frame = __builtin_frame_address(0);
  printf("%d %d %d %d\n", __builtin_frame_address(1) == outer_frame, __builtin_return_address(1) == outer_return,
         frame[1] == __builtin_return_address(0), __builtin_dwarf_cfa() == frame + 2);
}

int main(void) {
  __builtin_unwind_init();
  unsigned long long start = __builtin_readcyclecounter();
  inner(__builtin_frame_address(0), __builtin_return_address(0));
  printf("%d %d\n", __builtin_readcyclecounter() > start, __builtin_thread_pointer() == (void *)pthread_self());
}
