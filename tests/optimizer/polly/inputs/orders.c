// Loops that are cut at a pivot, updates that commute, and their near misses.
#include "driver.h"

#define INTEGERS(name, to, from) \
    int(*name)[ROW] = (void *)to; \
    FOR(i, 0, n) FOR(j, 0, n) name[i][j] = (int)(from[i][j] * 1e4) % 97;
#define MAX(left, right) ((left) >= (right) ? (left) : (right))
#define MIN(left, right) ((left) < (right) ? (left) : (right))

// The iteration at the pivot changes what the later ones read.
KERNEL(pivot, FOR(k, 0, n) FOR(i, 0, n) FOR(j, 0, n) a[i][j] = (a[i][j] + a[i][k] * a[k][j]) * 0.25;)
KERNEL(shifted, FOR(i, 0, n) FOR(j, 2, m) a[i][j - 2] = a[i][j - 2] * 0.5 + a[i][i];)
KERNEL(backward, FOR(i, 0, n) FOR(j, 0, n) a[i][n - 1 - j] += a[i][i] * x[j];)
KERNEL(downward, FOR(i, 0, n) DOWN(j, n - 1, 0) a[i][j] += a[i][i] * x[j];)
KERNEL(two_statements, FOR(i, 0, n) FOR(j, 0, m) { b[i][j] = a[i][i] + x[j], a[i][j] *= 0.5; })
KERNEL(bystander, FOR(i, 0, n) FOR(j, 0, n) { b[i][j] = x[j] * 2, a[i][j] += a[i][i] * x[j]; })
KERNEL(two_pivots, FOR(i, 1, n) FOR(j, 0, n) a[i][j] += 0.25 * (a[i][i] + a[i][i - 1]);)
KERNEL(recurrence, FOR(i, 0, n) FOR(j, 1, n) a[i][j] = 0.25 * (a[i][i] + a[i][j - 1]);)

KERNEL(same_operation, INTEGERS(t, c, d) DOWN(i, n - 2, 0) FOR(j, i + 1, n) {
    t[i][j] = MAX(t[i][j], t[i][j - 1] + 1);
    FOR(k, i + 1, j) t[i][j] = MAX(t[i][j], t[i][k] + t[k + 1][j] - 150);
})
KERNEL(other_operation, INTEGERS(t, c, d) DOWN(i, n - 2, 0) FOR(j, i + 1, n) {
    t[i][j] = MIN(t[i][j], t[i][j - 1] + 1);
    FOR(k, i + 1, j) t[i][j] = MAX(t[i][j], t[i][k] + t[k + 1][j] - 50);
})
KERNEL(read_between, INTEGERS(t, c, d) INTEGERS(u, a, b) FOR(i, 1, n) FOR(j, 0, n) {
    t[0][j] += u[i][j];
    u[i][j] = t[0][j] & 63;
    FOR(k, 0, i) t[0][j] += u[k][j];
})

// The original loads each value again that it has just stored, for the other store might have changed it.
KERNEL(two_recurrences, FOR(i, 0, n) FOR(j, 1, m) {
    x[j] = x[j - 1] * 0.5 + y[j - 1] * a[i][j];
    y[j] = y[j - 1] * 0.5 + x[j - 1] * a[i][j];
})
