// Each access model gives every thread its own variable, at the address that another compiler finds too.
// CFLAGS: -fPIC
// OUT: thread 11 12 13 14 15 1
// OUT: main 101 102 103 104 105 1
#include <pthread.h>
#include <stdio.h>

#define MODEL(name) __attribute__((tls_model(name)))

extern __thread int elsewhere;
__thread int general MODEL("global-dynamic") = 2;
static __thread int local MODEL("local-dynamic") = 3;
__thread long initial[3] MODEL("initial-exec") = {0, 0, 4};
static __thread short executable[3] MODEL("local-exec") = {0, 5};
int *address_of_general(void);

__attribute__((noinline)) static void add(int amount, int index) {
  elsewhere += amount, general += amount, local += amount, initial[2] += amount, executable[index] += amount;
}

static void *print(void *name) {
  printf("%s %d %d %d %ld %d %d\n", (char *)name, elsewhere, general, local, initial[2], executable[1], &general == address_of_general());
  return NULL;
}

static void *run(void *name) { return add(10, name != NULL), print(name); }

int main(int count, char **arguments) {
  pthread_t thread;
  add(100, count);
  pthread_create(&thread, NULL, run, "thread");
  pthread_join(thread, NULL);
  print("main");
}
