// Conditions with so many remainders that isl would be very slow on their sets.
#include "driver.h"

KERNEL(small_divisors, FOR(j, 0, m) FOR(i, 0, n)
    if (((3 * i + 5 * j + steps) % 7 < 5) & ((2 * row + 7 * i + 3 * j) % 11 < 7) & ((2 * i + 5 * j) % 13 < 7))
        a[i][j] += 1;)
KERNEL(large_divisors, FOR(j, 0, m) FOR(i, 0, n)
    if (((1009 * i + 997 * j + steps) % 1013 < 500) & ((911 * row + 577 * i + 353 * j) % 773 < 400)) a[i][j] += 1;)
