// The hooks of -finstrument-functions come in pairs, and name the function and the place that it returns to.
// CFLAGS: -finstrument-functions-after-inlining
// OUT: > main
// OUT: > twice
// OUT: < twice
// OUT: 42 1
// OUT: < main
#include <stdio.h>

static void *reported_site, *real_site;

__attribute__((noinline)) double twice(double x) {
    real_site = __builtin_return_address(0);
    return x + x;
}

__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *function, void *site) {
    reported_site = site;
    puts(function == (void *)twice ? "> twice" : "> main");
}

__attribute__((no_instrument_function)) void __cyg_profile_func_exit(void *function, void *site) {
    puts(function == (void *)twice ? "< twice" : "< main");
}

volatile double input = 21;

int main(void) {
    double result = twice(input);
    printf("%g %d\n", result, reported_site == real_site);
    return 0;
}
