// A frame that is larger than what is left of the stack faults in the guard page, and not in the memory beyond it.
// CFLAGS: -fstack-clash-protection
// OUT: small ones fit
// OUT: unrolled: guard
// OUT: looped: guard
// OUT: dynamic: guard
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

#define SEPARATE __attribute__((noinline))
enum { PAGE = 4096, BEYOND = 256 * PAGE, STACK = 64 * PAGE };

static char *guard;
static sigjmp_buf recovery;
static volatile size_t dynamic_bytes = 10 * PAGE + 24;

SEPARATE static void touch(volatile char *bytes) { *bytes = 1; }
#define DESCEND(name, bytes) \
  SEPARATE static void name(int depth) { \
    char array[bytes]; \
    touch(array); \
    if (depth) name(depth - 1); \
    touch(array); \
  }
DESCEND(unrolled, 3 * PAGE + 8)
DESCEND(looped, 11 * PAGE)
DESCEND(dynamic, dynamic_bytes)

static void on_fault(int signal, siginfo_t *fault, void *context) {
  siglongjmp(recovery, (size_t)((char *)fault->si_addr - guard) < PAGE ? 1 : 2);
}

static void overflow(const char *name, void (*descend)(int), int depth) {
  int place = sigsetjmp(recovery, 1);
  if (!place) descend(depth);
  printf("%s: %s\n", name, place == 1 ? "guard" : "stepped over");
}

static void *run(void *unused) {
  static char spare[16 * PAGE];
  sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
  unrolled(1), looped(1), dynamic(1);
  puts("small ones fit");
  overflow("unrolled", unrolled, 30);
  overflow("looped", looped, 10);
  overflow("dynamic", dynamic, 10);
  return NULL;
}

int main(void) {
  guard = (char *)mmap(NULL, BEYOND + PAGE + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + BEYOND;
  mprotect(guard, PAGE, PROT_NONE);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, guard + PAGE, STACK);
  pthread_create(&thread, &attributes, run, NULL);
  pthread_join(thread, NULL);
}
