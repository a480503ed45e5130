// Without landing pads, a return still cleans up, and the unwinding of a thread's exit does not.
// CFLAGS: -fexceptions
// FLAGS: -exception-model=none
// OUT: cleaned 0
// OUT: done
#include <pthread.h>
#include <stdio.h>

static void clean(long *which) { printf("cleaned %ld\n", *which); }

__attribute__((noinline)) static void leave_if(long exits) {
  if (exits) pthread_exit(NULL);
}

static void *run(void *exits) {
  __attribute__((cleanup(clean))) long which = (long)exits;
  leave_if(which);
  return NULL;
}

int main(void) {
  pthread_t thread;
  for (long exits = 0; exits < 2; exits++) pthread_create(&thread, NULL, run, (void *)exits), pthread_join(thread, NULL);
  puts("done");
}
