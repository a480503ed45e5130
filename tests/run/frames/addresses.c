// The addresses of frames and of returns agree with each other.
// CFLAGS: -fno-omit-frame-pointer -fno-optimize-sibling-calls -fstack-protector-all
// OUT: 1 1 1 1
// OUT: 1 1
#include <stdio.h>
#include <pthread.h>

__attribute__((noinline)) void inner(void *outer_frame, void *outer_return) {
  void **frame = __builtin_frame_address(0);
  void **top = __builtin_dwarf_cfa();
#ifdef __x86_64__
  int is_top = top == frame + 2;
#else
  int is_top = top >= frame + 2 && top <= (void **)outer_frame;
#endif
  printf("%d %d %d %d\n", __builtin_frame_address(1) == outer_frame, __builtin_return_address(1) == outer_return,
         frame[1] == __builtin_return_address(0), is_top);
}

int main(void) {
  __builtin_unwind_init();
  unsigned long long start = __builtin_readcyclecounter();
  inner(__builtin_frame_address(0), __builtin_return_address(0));
  // The C library keeps its record of the thread at that pointer, or right below it.
  printf("%d %d\n", __builtin_readcyclecounter() > start, (unsigned long)__builtin_thread_pointer() - pthread_self() < 4096);
}
