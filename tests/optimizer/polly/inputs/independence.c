// Nests in which it is easy to take the wrong loop for independent.
#include "driver.h"

// isl joins an even and an odd iteration of `t` in one, and then names the counters within as if they lay deeper.
KERNEL(alternating, FOR(t, 0, steps)
    if (t & 1) FOR(i, 1, n) FOR(j, 0, m) FOR(k, 0, n) a[i][j] = a[i][j] * 0.5 + a[i - 1][j] * b[k][j];
    else FOR(i, 1, n) FOR(j, 0, m) FOR(k, 0, n) b[i][j] = b[i][j] * 0.5 + b[i - 1][j] * c[k][j];)
KERNEL(alternating_diagonals, int lag = steps % 2 + 1; FOR(t, 0, steps)
    if (t & 1) { FOR(i, lag, n) FOR(j, 0, n) if (j == i) x[j] = x[j - lag] * 0.5 + y[j]; }
    else { FOR(i, lag, n) FOR(j, 0, n) if (j == i) y[j] = y[j - lag] * 0.5 + x[j]; })
