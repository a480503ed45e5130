#include "inputs/machine.h"

struct fault { uint32_t kind, access, handler; };
struct __attribute__((packed)) function { char *address; uint32_t count, reserved; struct fault faults[]; };
struct map { uint32_t version, count; struct function first; };

extern struct map __LLVM_FaultMaps __attribute__((weak));
static volatile unsigned handled;

static void faulted(int number, siginfo_t *info, void *context) {
  struct function *function = &__LLVM_FaultMaps.first;
  for (int left = __LLVM_FaultMaps.count; left > 0; left--, function = (void *)&function->faults[function->count])
    for (int index = 0; index < function->count; index++)
      if (function->address + function->faults[index].access == (char *)PC(context)) {
        PC(context) = (uintptr_t)function->address + function->faults[index].handler;
        handled++;
        return;
      }
  abort();
}

long load(long *, long), store(long *, long), framed(long *, long), behind_store(long *, long, long *);

long twice(long x) { return 2 * x; }

int main(void) {
  long object[2] = {1, 7};
  handle(SIGSEGV, faulted);
  printf("%ld %ld\n", load(object, 2), load(0, 3));
  long stored = store(object, 5);
  printf("%ld %ld, stored %ld\n", stored, store(0, 4), object[0]);
  printf("%ld %ld\n", framed(object, 2), framed(0, 5));
  long loaded = behind_store(object, 15, object);
  printf("%ld %ld\n", loaded, behind_store(0, 6, object));
  if (object[0] == 15 && handled == (&__LLVM_FaultMaps ? 3 : 0))
    puts("each entry of the map was used");
}
