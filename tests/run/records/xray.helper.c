// Switches sleds on as XRay does, but to a trap. It checks that each has the room that XRay counts on.
#include "inputs/machine.h"

struct sled { int64_t place, function; uint8_t kind, is_always, version, padding[13]; };
struct index { int64_t first, count; };
enum { EXIT = 1, CUSTOM_EVENT = 4, TYPED_EVENT };

extern struct sled __start_xray_instr_map[], __stop_xray_instr_map[];
extern struct index __start_xray_fn_idx[], __stop_xray_fn_idx[];
long always(long), jumps(void *, long), small(void *, long), loops(long);

static char *target(int64_t *distance) { return (char *)distance + *distance; }

void __xray_CustomEvent(char *text, long size) { printf("custom %ld of %s\n", size, text); }
void __xray_TypedEvent(long type, char *text, long size) { printf("typed %ld: %ld of %s\n", type, size, text); }

#ifdef __x86_64__
static const int BYTES[] = {11, 11, 11, 11, 17, 22};

static int is_intact(uint8_t *code, int kind) {
  return (uintptr_t)code % 2 == 0 && (kind == EXIT ? code[0] == 0xc3 : code[0] == 0xeb && code[1] == BYTES[kind] - 2);
}

static void leave(ucontext_t *context, int kind) {
  uintptr_t **stack = dwarf_register(context, 7);
  PC(context) = kind == EXIT ? *(*stack)++ : PC(context) + BYTES[kind];
}
#else
static const int BYTES[] = {32, 32, 32, 32, 24, 36};

static int is_intact(uint8_t *code, int kind) { return *(uint32_t *)code == 0x14000000 + BYTES[kind] / 4; }

static void leave(ucontext_t *context, int kind) {
  context->uc_mcontext.regs[16] = context->uc_mcontext.regs[17] = 0;
  PC(context) += BYTES[kind];
}
#endif

static void trapped(int number, siginfo_t *info, void *context) {
  static const char *kinds[] = {"entry", "exit", "tail call", "entry with argument", "custom event", "typed event"};
  struct sled *sled = __start_xray_instr_map;
  while (target(&sled->place) != (char *)PC(context))
    sled++;
  void *function = target(&sled->function);
  const char *name = function == always ? "always" : function == jumps ? "jumps" : function == loops ? "loops" : "?";
  printf("%s: %s\n", name, kinds[sled->kind]);
  if (sled->kind >= CUSTOM_EVENT)
    PC(context) += sizeof ILLEGAL;
  else
    leave(context, sled->kind);
}

static void switch_on(struct sled *sled) {
  uint8_t *code = (uint8_t *)target(&sled->place), traps[40];
  if (!is_intact(code, sled->kind) || sled->version != 2 || sled->is_always == (target(&sled->function) == (char *)loops))
    abort();
  for (int index = 0; index < sizeof traps; index++)
    traps[index] = ILLEGAL[index % sizeof ILLEGAL];
  overwrite(code, traps, sled->kind >= CUSTOM_EVENT ? sizeof ILLEGAL : BYTES[sled->kind]);
}

static void run(const char *state) {
  long first = always(7), second = jumps(small, 7), third = loops(3);
  printf("%s: %ld %ld %ld\n", state, first, second, third);
}

int main(void) {
  run("off");
  printf("%td functions, %td sleds\n", __stop_xray_fn_idx - __start_xray_fn_idx,
         __stop_xray_instr_map - __start_xray_instr_map);
  for (struct index *index = __start_xray_fn_idx; index < __stop_xray_fn_idx; index++)
    for (int sled = 0; sled < index->count; sled++)
      switch_on((struct sled *)target(&index->first) + sled);
  handle(SIGILL, trapped);
  run("on");
}
