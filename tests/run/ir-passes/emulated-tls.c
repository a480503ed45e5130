// Every thread gets its own copy of each variable, aligned and initialized, and once for all its names.
// FLAGS: -emulated-tls
// CFLAGS: -fcommon
// OUT: thread 15 10 text 3.5 1 1
// OUT: main 105 100 text 3.5 1 1
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

__thread int counter = 5;
static __thread long zeroed[40];
__thread struct { const char *name; double weight; } record __attribute__((aligned(256))) = {"text", 3.5};
extern __thread int other_name __attribute__((alias("counter")));

__attribute__((noinline)) static void add(int amount) {
  counter += amount;
  for (int step = 0; step < amount; step++) zeroed[step % 2 ? 7 : 39]++;
}

static void print(const char *name) {
  void *volatile addresses[] = {&record, &other_name};
  printf("%s %d %ld %s %g %d %d\n", name, counter, zeroed[7] + zeroed[39], record.name, record.weight,
         (uintptr_t)addresses[0] % 256 == 0, addresses[1] == &counter);
}

static void *run(void *name) { return add(10), print(name), NULL; }

int main(void) {
  pthread_t thread;
  add(100);
  pthread_create(&thread, NULL, run, "thread");
  pthread_join(thread, NULL);
  print("main");
}
