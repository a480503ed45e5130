#include "inputs/machine.h"
#include <setjmp.h>

extern uint8_t __start_sanmd_covered2[], __stop_sanmd_covered2[];
extern int32_t __start_sanmd_atomics2[], __stop_sanmd_atomics2[], __start_tagged[];
long listed(long *, long *, long *, long *, long, long, long, long, long, long), plain(long *, long);

static struct { char *start, *end; const char *name; } functions[2];
static sigjmp_buf resume;
static char *fault;

static char *target(void *field) {
  int32_t distance;
  memcpy(&distance, field, sizeof distance);
  return (char *)field + distance;
}

static uint64_t uleb128(uint8_t **cursor) {
  uint8_t byte = *(*cursor)++;
  return byte < 0x80 ? byte : (byte & 0x7f) | uleb128(cursor) << 7;
}

static void read_functions(void) {
#ifdef __x86_64__
  enum { ARGUMENT_BYTES = 32 };
#else
  enum { ARGUMENT_BYTES = 16 };
#endif
  uint8_t *cursor = __start_sanmd_covered2;
  for (int index = 0; cursor < __stop_sanmd_covered2; index++) {
    char *start = functions[index].start = target(cursor);
    cursor += 4;
    functions[index].end = start + uleb128(&cursor);
    functions[index].name = start == (char *)listed ? "listed" : start == (char *)plain ? "plain" : "?";
    uint64_t features = uleb128(&cursor);
    int has_size = features & 4 && uleb128(&cursor) == ARGUMENT_BYTES;
    printf("covered: %s, features %lu%s\n", functions[index].name, features, has_size ? ", has the size of its arguments" : "");
  }
}

static void faulted(int number, siginfo_t *info, void *context) {
  fault = (char *)PC(context);
  siglongjmp(resume, 1);
}

static const char *faulting_function(void) {
  for (int index = 0; index < 2; index++)
    if (functions[index].start <= fault && fault < functions[index].end)
      return functions[index].name;
  return "?";
}

static void try(const char *name, int null) {
  static long cell;
  long *pointers[] = {&cell, &cell, &cell, &cell};
  pointers[null] = 0;
  if (!sigsetjmp(resume, 1))
    listed(pointers[0], pointers[1], pointers[2], pointers[3], 0, 0, 0, 0, 0, 0);
  int is_listed = 0;
  for (int32_t *entry = __start_sanmd_atomics2; entry < __stop_sanmd_atomics2; entry++)
    is_listed |= target(entry) == fault;
  printf("%s: in %s, %s atomics\n", name, faulting_function(), is_listed ? "in" : "not in");
}

int main(void) {
  read_functions();
  handle(SIGSEGV, faulted);
  try("load", 0);
  try("store", 1);
  try("update", 2);
  try("other", 3);
  if (!sigsetjmp(resume, 1))
    plain(0, 1);
  if (target(__start_tagged) == fault)
    printf("tagged: in %s, with %d\n", faulting_function(), __start_tagged[1]);
}
