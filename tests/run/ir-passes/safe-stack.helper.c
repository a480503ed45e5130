#include <stdio.h>
#include <stdlib.h>

static _Alignas(64) char stack[4096];
static char *const end = stack + sizeof stack;
__thread char *__safestack_unsafe_stack_ptr = stack + sizeof stack;

void fixed(void), by_value(long *), dynamic(int), jumps(int), catches(int), catches_without_objects(void), overruns(long);

void show(const char *name, char *object) {
  printf("%s: at %td, top %td\n", name, end - object, end - __safestack_unsafe_stack_ptr);
}

void print_triple(long *triple) { printf("%ld %ld %ld\n", triple[0], triple[1], triple[2]); }

static void after(void) { printf("after: top %td\n", end - __safestack_unsafe_stack_ptr); }

void __stack_chk_fail(void) { puts("overrun"), exit(3); }

int main(void) {
  fixed(), after();
  by_value((long[]){1, 2, 3}), after();
  dynamic(5), after();
  jumps(5), after();
  catches(5), after();
  catches_without_objects(), after();
  overruns(8), overruns(12);
}
