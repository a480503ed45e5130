#include <stdio.h>

void replaced(long x) {
    char text[64];
    snprintf(text, sizeof text, "%ld %ld %ld %ld %g %g %g", x, x, x, x, 1.0 * x, 2.0 * x, 3.0 * x);
}
