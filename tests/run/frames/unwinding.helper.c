// Runs a function one instruction at a time, and unwinds from each. The walk must reach the caller, and find there the
// values that the caller keeps in its callee-saved registers.
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>
#include <unwind.h>

extern char resumed[];
long call_stepping(long (*function)(long), long argument);

__asm__(".text\n"
        "call_stepping:\n"
        ".cfi_startproc\n"
        ".cfi_undefined %rip\n"
        "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push %rax\n"
        "mov $103, %ebx; mov $106, %ebp; mov $112, %r12d; mov $113, %r13d; mov $114, %r14d; mov $115, %r15d\n"
        "mov %rdi, %rax; mov %rsi, %rdi\n"
        "pushfq; orq $256, (%rsp); popfq\n"
        "call *%rax\n"
        "resumed:\n"
        "pop %rcx; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"
        "ret\n"
        ".cfi_endproc\n");

static int steps, good_steps;

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *unused) {
    static const int saved[] = {3, 6, 12, 13, 14, 15};
    if (_Unwind_GetIP(frame) != (_Unwind_Ptr)resumed)
        return _URC_NO_REASON;
    for (int index = 0; index < 6; index++)
        if (_Unwind_GetGR(frame, saved[index]) != 100 + saved[index])
            return _URC_END_OF_STACK;
    good_steps++;
    return _URC_END_OF_STACK;
}

static void on_step(int signal, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (registers[REG_RIP] == (greg_t)resumed) {
        registers[REG_EFL] &= ~256;
        return;
    }
    steps++;
    _Unwind_Backtrace(visit, 0);
}

void step_through(long (*function)(long), long argument) {
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, 0);
    steps = good_steps = 0;
    long result = call_stepping(function, argument);
    printf("%ld %s\n", result, steps > 0 && good_steps == steps ? "unwinds" : "is lost");
}
