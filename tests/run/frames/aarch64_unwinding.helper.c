// Stops a function at each of its instructions in turn, with a breakpoint, and unwinds from there. The walk must reach
// the caller, and find there its stack pointer and the values that it keeps in its callee-saved registers.
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#define BREAKPOINT 0xd4200000

extern char resumed[] __attribute__((visibility("hidden")));
long call_with_known_registers(long (*function)(long), long argument);

// Each register holds its DWARF number, but x29 holds sp.
__asm__(".text\n"
        "call_with_known_registers:\n"
        ".cfi_startproc\n"
        ".cfi_undefined x30\n"
        "sub sp, sp, 160\n"
        ".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n str x\\n, [sp, 8 * (\\n - 11)]\n mov x\\n, \\n\n .endr\n"
        ".irp n, 8, 9, 10, 11, 12, 13, 14, 15\n str d\\n, [sp, 8 * (\\n - 8)]\n mov x9, 64 + \\n\n fmov d\\n, x9\n .endr\n"
        "mov x29, sp; mov x9, x0; mov x0, x1\n"
        "blr x9\n"
        "resumed:\n"
        ".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n ldr x\\n, [sp, 8 * (\\n - 11)]\n .endr\n"
        ".irp n, 8, 9, 10, 11, 12, 13, 14, 15\n ldr d\\n, [sp, 8 * (\\n - 8)]\n .endr\n"
        "add sp, sp, 160\n"
        "ret\n"
        ".cfi_endproc\n");

static uint32_t *place, original;
static int stops, good_stops;

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *unused) {
    if (_Unwind_GetIP(frame) != (_Unwind_Ptr)resumed)
        return _URC_NO_REASON;
    int is_right = _Unwind_GetGR(frame, 29) == _Unwind_GetCFA(frame);
    for (int number = 19; number < 80; number = number == 28 ? 72 : number + 1)
        is_right &= _Unwind_GetGR(frame, number) == number;
    good_stops += is_right;
    return _URC_END_OF_STACK;
}

static void write_instruction(uint32_t word) {
    long page = getpagesize();
    mprotect((void *)((uintptr_t)place & -page), page, PROT_READ | PROT_WRITE | PROT_EXEC);
    *place = word;
    __builtin___clear_cache((char *)place, (char *)(place + 1));
}

static void on_breakpoint(int signal) {
    write_instruction(original);
    stops++;
    _Unwind_Backtrace(visit, 0);
}

// `stopped` is `function` or one that it leads to.
void step_through(long (*function)(long), long argument, uint32_t *stopped) {
    signal(SIGTRAP, on_breakpoint);
    stops = good_stops = 0;
    long result = 0;
    for (place = stopped; _Unwind_FindEnclosingFunction(place + 1) == stopped; place++) {
        original = *place;
        write_instruction(BREAKPOINT);
        result = call_with_known_registers(function, argument);
        write_instruction(original);
    }
    printf("%ld %s\n", result, stops > 0 && good_stops == stops ? "unwinds" : "is lost");
}
