// OUT: 1.5 0
// OUT: 1 1
#include <errno.h>
#include <math.h>
#include <stdio.h>

volatile double positive = 2.25, negative = -1;

int main(void) {
    errno = 0;
    double root = sqrt(positive);
    printf("%g %d\n", root, errno);
    root = sqrt(negative);
    printf("%d %d\n", root != root, errno == EDOM);
}
