// A run-time system that finds each site in .llvm_stackmaps, puts a trap there, and reads the values when it is hit.
#include "inputs/machine.h"

struct header { uint32_t version, functions, constants, records; };
struct function { char *address; uint64_t frame_size, records; };
struct location { uint8_t kind; uint16_t size, reg, reserved; int32_t offset; };
struct record { uint64_t id; uint32_t offset; uint16_t flags, count; struct location locations[]; };
struct live_outs { uint16_t padding, count; struct { uint16_t reg; uint8_t reserved, size; } list[]; };
enum { REGISTER = 1, DIRECT, INDIRECT, CONSTANT, CONSTANT_INDEX };
enum { SITE_BYTES = 16, CALLING = 3, ANY_REGISTERS = 4 };

extern struct header __LLVM_StackMaps;
static int64_t *constants;
static struct { char *code; struct record *record; } sites[8];

static void *aligned(void *end) { return (void *)(((uintptr_t)end + 7) & -8); }
static struct live_outs *live_outs(struct record *record) { return aligned(record->locations + record->count); }

static void print(struct location *location, ucontext_t *context) {
  void *reg = dwarf_register(context, location->reg);
  char *address = *(char **)reg + location->offset;
  uint64_t words[2] = {0};
  switch (location->kind) {
  case REGISTER: memcpy(words, reg, location->size); break;
  case INDIRECT: memcpy(words, address, location->size); break;
  case DIRECT: printf(" *%ld", *(long *)address); return;
  case CONSTANT: printf(" #%d", location->offset); return;
  case CONSTANT_INDEX: printf(" #%ld", constants[location->offset]); return;
  }
  printf(location->size > 8 ? " %lx:%lx" : " %lx", words[0], words[1]);
}

// Does the work of the patch point, and destroys every general register that is not said to be live.
static void multiply(struct record *record, ucontext_t *context) {
  long *operands[3];
  for (int index = 0; index < 3; index++) {
    if (record->locations[index].kind != REGISTER)
      abort();
    operands[index] = dwarf_register(context, record->locations[index].reg);
  }
  *operands[0] = *operands[1] * *operands[2];
  uint32_t live = 0;
  for (int index = 0; index < live_outs(record)->count; index++)
    if (live_outs(record)->list[index].reg < GENERAL_REGISTERS)
      live |= 1u << live_outs(record)->list[index].reg;
  for (int number = 0; number < GENERAL_REGISTERS; number++)
    if (!(live >> number & 1))
      *(long *)dwarf_register(context, number) = -1;
}

static void trapped(int number, siginfo_t *info, void *context) {
  int site = 0;
  while (sites[site].code != (char *)PC(context))
    site++;
  struct record *record = sites[site].record;
  printf("site %lu:", record->id);
  for (int index = record->id == ANY_REGISTERS; index < record->count; index++)
    print(&record->locations[index], context);
  printf("\n");
  if (record->id == ANY_REGISTERS)
    multiply(record, context);
  if (record->id == CALLING)
    exit(0);
  PC(context) += SITE_BYTES;
}

static void set_traps(void) {
  struct header *header = &__LLVM_StackMaps;
  struct function *functions = (void *)(header + 1);
  constants = (void *)(functions + header->functions);
  struct record *record = (void *)(constants + header->constants);
  printf("version %u, %u functions, %u constants, %u records\n", header->version, header->functions,
         header->constants, header->records);
  for (int index = 0, site = 0; index < header->functions; index++) {
    for (int left = functions[index].records; left > 0; left--, site++) {
      sites[site].record = record;
      overwrite(sites[site].code = functions[index].address + record->offset, ILLEGAL, sizeof ILLEGAL);
      record = aligned(live_outs(record)->list + live_outs(record)->count);
    }
  }
  handle(SIGILL, trapped);
}

long kinds(long, int, double), many(long), calling(long), any_registers(long, long, long);

long sum(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
  return a + b + c + d + e + f + g + h + i;
}

int main(int count, char **arguments) {
  printf("untouched: %ld %ld %ld\n", kinds(5, -2, 1.5), many(0), calling(100));
  set_traps();
  printf("%ld\n", kinds(5, -2, 1.5));
  printf("%ld\n", many(0));
  printf("%ld\n", any_registers(6, 7, count * 1000));
  calling(100);
}
