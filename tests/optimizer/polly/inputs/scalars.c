// Sums that are saved in each iteration, to an element that a later statement of that iteration may overwrite.
#include "driver.h"

KERNEL(saved_in_vector, FOR(i, 0, n) {
    double sum = x[i];
    FOR(k, 0, m) { sum += a[i][k]; x[i] = sum; x[k] *= 0.5; }
})
KERNEL(saved_in_matrix, FOR(i, 0, n) FOR(j, 0, m) {
    double sum = c[i][j];
    FOR(k, 0, m) { sum += a[i][k] * b[k][j]; c[i][j] = sum; c[i][k] *= 0.5; }
})
