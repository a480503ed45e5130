// Each recorded place starts as many no-operations as were asked for, some of them before the function.
// OUT: 3 at 0
// OUT: 5 at -2
// OUT: 7
#include <stdio.h>
#include <string.h>

#ifdef __aarch64__
static const char nop[] = {0x1f, 0x20, 0x03, 0xd5};
#else
static const char nop[] = {0x90};
#endif

extern const char *const __start___patchable_function_entries[], *const __stop___patchable_function_entries[];

__attribute__((noinline, patchable_function_entry(3))) int after(int x) { return x + 1; }
__attribute__((noinline, patchable_function_entry(5, 2))) int around(int x) { return x * 2; }

static void describe(const char *area, const void *function) {
    int count = 0;
    while (!memcmp(area + count * sizeof nop, nop, sizeof nop)) count++;
    printf("%d at %ld\n", count, (area - (const char *)function) / (long)sizeof nop);
}

volatile int input = 3;

int main(void) {
    describe(__start___patchable_function_entries[0], after);
    describe(__stop___patchable_function_entries[-1], around);
    printf("%d\n", after(around(input)));
}
