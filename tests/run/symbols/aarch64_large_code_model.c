// Variables, constants, labels and functions are all reached in the large code model.
// TARGET: aarch64
// FLAGS: -code-model=large
// OUT: 7 0.123456 2
#include <stdio.h>

static volatile int numbers[3] = {5, 6, 7};
volatile double factor = 1;
static _Thread_local volatile int own = 2;

int main(void) {
    static void *const volatile label = &&print;
    goto *label;
print:
    printf("%d %g %d\n", numbers[2], factor * 0.123456, own);
}
