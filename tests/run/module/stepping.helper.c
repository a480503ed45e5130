#ifdef __x86_64__
#include "../frames/unwinding.helper.c"
#else
// That helper stops in one function and prints its verdict. Here it is run on all that a function calls or jumps to.
#include <stdio.h>
#include <string.h>

static long last_result;
static int losses;

#define step_through step_through_one
#define printf(format, result, verdict) (last_result = result, losses += strcmp(verdict, "unwinds") != 0)
#include "../frames/aarch64_unwinding.helper.c"
#undef printf
#undef step_through

void step_through(long (*function)(long), long argument) {
    uint32_t *start = (uint32_t *)function;
    step_through_one(function, argument, start);
    for (uint32_t *word = start; _Unwind_FindEnclosingFunction(word + 1) == start; word++) {
        int is_jump_or_call = (*word & 0x7c000000) == 0x14000000;
        uint32_t *target = word + ((int32_t)(*word << 6) >> 6);
        if (is_jump_or_call && _Unwind_FindEnclosingFunction(target + 1) == target)
            step_through_one(function, argument, target);
    }
    printf("%ld %s\n", last_result, losses ? "is lost" : "unwinds");
}
#endif
