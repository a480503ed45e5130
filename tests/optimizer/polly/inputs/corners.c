// Odd control flow, addresses and scalars, each in a nest that is worth changing.
#include "driver.h"

int limit;
struct Matrix { double *data; long rows, columns; };
static inline double *at(struct Matrix *matrix, long i, long j) { return &matrix->data[i * matrix->columns + j]; }

__attribute__((noinline)) void through_structures(struct Matrix *to, struct Matrix *from) {
    for (long j = 0; j < to->rows; j++)
        for (long i = 0; i < to->rows; i++) *at(to, i, j) += *at(from, i, j);
}

KERNEL(loaded_bounds, through_structures(&(struct Matrix){a[0], n, row}, &(struct Matrix){b[0], n, row});)
KERNEL(global_bound, limit = n; FOR(j, 0, limit) FOR(i, 0, limit) a[i][j] += b[i][j];)
KERNEL(on_data, FOR(j, 0, m) FOR(i, 0, n) {
    double value = a[i][j];
    if (value * row > 0.5) { if (b[i][j] * row > 0.3) c[i][j] = value; else value = d[i][j]; }
    d[i][j] = value;
})
KERNEL(swapped, FOR(j, 0, m) {
    double left = x[j], right = y[j];
    FOR(i, 0, n) { double old = left; a[i][j] += left; left = right; right = old; }
})
KERNEL(results, int i = -1, j = -1; double last = 0;
    for (j = 0; j < m; j++) for (i = 0; i < n; i++) last = a[i][j] += 1;
    z[0] = last + i + 100 * j;)
KERNEL(pointers, FOR(j, 0, m) { double *p = &a[0][j]; FOR(i, 0, n) { *p *= 3; p += row; } })
KERNEL(flat, FOR(j, 0, m) FOR(i, 0, n) a[0][i * row + j] += b[0][j * row + i];)
KERNEL(rows_too_short, FOR(j, 0, m) FOR(i, 0, n) a[0][i * (n / 2) + j] = a[0][i * (n / 2) + j] * 0.5 + i;)
KERNEL(mirrored, FOR(j, 0, row) FOR(i, 0, n) a[i][row - 1 - j] += b[n - 1 - i][row - 1] + c[i][i];)
KERNEL(unsigned_sizes, for (size_t j = 0; j != (size_t)m; j++) for (unsigned i = 0; i < n; i++) a[i][j] -= b[i][j];)
KERNEL(wrapping, if (row > 16) FOR(j, 0, m) FOR(i, 0, n) {
    unsigned char small = 5 * j;
    if (small < 100) c[i][j] += b[i][j];
})
KERNEL(strided, for (int j = 1; j < m; j += 3) for (int i = n - 1; i > 0; i -= 2) a[i][j] += a[i - 1][j - 1];)
KERNEL(banded, FOR(j, 0, m) FOR(i, j > 20 ? j - 20 : 0, n < j + 9 ? n : j + 9) a[i][j] += b[i][j];)
KERNEL(checkered, FOR(j, 0, m) FOR(i, 0, n / 2) if ((i + j) % 2 == 0 || i == 3) a[i][j] = a[i + 1][j] + i * j;)
KERNEL(at_least_once, int j = 0; do { int i = 0; do a[i][j] += 1; while (++i < n); } while (++j < m);)
KERNEL(bulk, FOR(i, 0, n) {
    memset(c[i], 0, m * sizeof(double));
    FOR(j, 0, m) FOR(k, 0, n) c[i][j] += a[i][k] * b[k][j];
    memcpy(d[i], c[i], m * sizeof(double));
})
KERNEL(overwritten, FOR(t, 0, steps) FOR(j, 0, m) FOR(i, 0, n) a[i][j] = b[i][j] + t;)
KERNEL(scratch_row, FOR(i, 0, n) { FOR(j, 0, m) x[j] = a[i][j] * 2; FOR(j, 1, m) b[i][j] = x[j] + x[j - 1]; })
KERNEL(integer_sum, unsigned(*u)[ROW] = (void *)a, sum = 0; FOR(j, 0, m) FOR(i, 0, n) sum += u[i][j]; z[0] = sum;)
KERNEL(floats, float(*u)[ROW] = (void *)c, (*v)[ROW] = (void *)d;
    FOR(i, 0, row) FOR(j, 0, row) u[i][j] = v[i][j] = i - j;
    FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, n) u[j][i] += v[i][k] * (float)b[k][j] + k;)
KERNEL(own_operand, FOR(k, 0, n) FOR(i, 0, n) FOR(j, 0, m) a[i][j] += 0.01 * a[i][k] * b[k][j];)
KERNEL(fusable, FOR(i, 0, n) FOR(j, 0, m) b[i][j] = a[i][j] + 1; FOR(i, 0, n) FOR(j, 0, m) c[i][j] = a[i][j] * b[i][j];)
KERNEL(not_fusable, FOR(i, 0, n) FOR(j, 0, m) b[i][j] = a[i][j] + 1; FOR(i, 1, n) FOR(j, 0, m) a[i - 1][j] *= b[i][j];)
KERNEL(exponentials, FOR(j, 0, m) FOR(i, 0, n) { double e = exp(a[i][j]); b[i][j] = e * e + c[i][j] / e; })
