// Calls that are inlined or get other signatures, and variables that are simplified.
// PASSES: function(sroa),inline
// PASSES: function(sroa,instcombine),called-value-propagation,globalopt,function-attrs,argpromotion,deadargelim,constmerge
// OUT: copies 7 1
// OUT: stack 60000
// OUT: branches 1 20 3 -1
// OUT: overlap 2 4 6
// OUT: recursion 1 55
// OUT: promoted 12 0 9
// OUT: variables 11 42 8 5 3
// OUT: cleaned 2
// OUT: cleaned 1
// OUT: jumped 4
// CFLAGS: -fexceptions
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>

#define ALWAYS static inline __attribute__((always_inline))
#define NEVER static __attribute__((noinline))

struct large { long words[6]; };
static long change_copy(struct large copy) { return copy.words[0] += copy.words[5]; }

NEVER int touch(char *bytes, int size) { return bytes[size - 1] = 3; }
ALWAYS int with_array(int size) { char bytes[size]; return touch(bytes, size); }
ALWAYS int with_alloca(int size) { return touch(__builtin_alloca(size), size) - 3; }

static int choose(int mode, const int *fallback) {
  int result = 0;
  switch (mode) {
    case 0: goto inside;
    case 1: return 20;
    case 2: break;
    default: return fallback ? *fallback : -1;
  }
  do { result++; inside: result++; } while (result < mode);
  return result;
}

// The promise of `restrict` holds for one call only.
static void step(int *restrict to, const int *restrict from) { *to = *from + 2; }
NEVER void chain(int *numbers, int count) { for (int i = 0; i < count; i++) step(numbers + i + 1, numbers + i); }

static int is_odd(int n);
static int is_even(int n) { return n == 0 || is_odd(n - 1); }
static int is_odd(int n) { return n != 0 && is_even(n - 1); }
static int sum(int unused, int n) { return n ? n + sum(unused + 1, n - 1) : 0; }

struct pair { int first, second; };
NEVER int product(const struct pair *pair) { return pair->first * pair->second; }
NEVER int perhaps(const int *number, int is_there) { return is_there ? *number : 0; }
NEVER int after_write(const int *number, int *other) { *other = 9; return *number; }

static struct { int count; double unused; char letter; } record = {10, 1.5, 'a'};
static int built, unread[8], once;
static int triple(int x) { return 3 * x; }
static int (*hook)(int);
__attribute__((constructor)) static void build(void) { built = 42; }
NEVER void update(int i) { record.count++, unread[i] = i, once = 8, hook = triple; }
NEVER int read_once(void) { return once; }

static void clean(int *number) { printf("cleaned %d\n", *number); }
static void inner(void) { __attribute__((cleanup(clean))) int number = 2; pthread_exit(0); }
static void *outer(void *unused) { __attribute__((cleanup(clean))) int number = 1; inner(); return unused; }

static jmp_buf target;
static void leave(void) { longjmp(target, 1); }
static int jumps(void) { volatile int count = 0; setjmp(target); if (++count < 4) leave(); return count; }

int main(int count, char **words) {
  struct large original = {{1, 2, 3, 4, 5, 6}};
  long changed = change_copy(original);
  printf("copies %ld %ld\n", changed, original.words[0]);

  int total = 0, three = 3, numbers[4] = {0};
  for (int i = 0; i < 20000; i++) total += with_array(1000 * count) + with_alloca(1000 * count);
  printf("stack %d\n", total);
  printf("branches %d %d %d %d\n", choose(0, 0), choose(1, 0), choose(7, &three), choose(7, 0));
  chain(numbers, 3 * count);
  printf("overlap %d %d %d\n", numbers[1], numbers[2], numbers[3]);
  printf("recursion %d %d\n", is_even(10 * count), sum(0, 10 * count));

  struct pair pair = {3 * count, 4};
  printf("promoted %d %d %d\n", product(&pair), perhaps((int *)words[count], 0), after_write(&total, &total));
  int before = read_once();
  update(count);
  printf("variables %d %d %d %d %d\n", record.count, built, read_once(), before + 5, hook(count));

  pthread_t thread;
  pthread_create(&thread, 0, outer, 0);
  pthread_join(thread, 0);
  printf("jumped %d\n", jumps());
}
