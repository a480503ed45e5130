// What a run-time system needs of the machine: to overwrite code, and to reach the registers of a signal's context.
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

static inline void overwrite(void *code, const void *bytes, size_t size) {
  uintptr_t page = (uintptr_t)code & -sysconf(_SC_PAGESIZE);
  if (mprotect((void *)page, (uintptr_t)code + size - page, PROT_READ | PROT_WRITE | PROT_EXEC))
    abort();
  memcpy(code, bytes, size);
  __builtin___clear_cache((char *)code, (char *)code + size);
}

static inline void handle(int number, void (*handler)(int, siginfo_t *, void *)) {
  sigaction(number, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO}, 0);
}

#ifdef __x86_64__
enum { GENERAL_REGISTERS = 16 };
static const uint8_t ILLEGAL[] = {0x0f, 0x0b};
#define PC(context) (((ucontext_t *)(context))->uc_mcontext.gregs[REG_RIP])

static inline void *dwarf_register(ucontext_t *context, int number) {
  static const int general[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
                                REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  mcontext_t *machine = &context->uc_mcontext;
  return number < 16 ? (void *)&machine->gregs[general[number]] : &machine->fpregs->_xmm[number - 17];
}
#else
enum { GENERAL_REGISTERS = 32 };
static const uint8_t ILLEGAL[] = {0, 0, 0, 0};
#define PC(context) (((ucontext_t *)(context))->uc_mcontext.pc)

static inline void *dwarf_register(ucontext_t *context, int number) {
  mcontext_t *machine = &context->uc_mcontext;
  if (number >= 64)
    return &((struct fpsimd_context *)machine->__reserved)->vregs[number - 64];
  return number == 31 ? &machine->sp : &machine->regs[number];
}
#endif
