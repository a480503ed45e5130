// Dense linear algebra, statistics and solvers.
#include "driver.h"

KERNEL(scaled_product, FOR(i, 0, n) {
    FOR(j, 0, m) c[i][j] *= 1.25;
    FOR(k, 0, n) FOR(j, 0, m) c[i][j] += 1.5 * a[i][k] * b[k][j];
})

KERNEL(two_products,
    FOR(i, 0, n) FOR(j, 0, n) { d[i][j] = 0; FOR(k, 0, m) d[i][j] += 1.5 * a[i][k] * b[k][j]; }
    FOR(i, 0, n) FOR(j, 0, m) { c[i][j] *= 1.25; FOR(k, 0, n) c[i][j] += d[i][k] * a[k][j]; })

KERNEL(rank_update, FOR(i, 0, n) {
    FOR(j, 0, i + 1) c[i][j] *= 1.25;
    FOR(k, 0, m) FOR(j, 0, i + 1) c[i][j] += 1.5 * a[i][k] * a[j][k];
})

KERNEL(double_rank_update, FOR(i, 0, n) {
    FOR(j, 0, i + 1) c[i][j] *= 1.25;
    FOR(k, 0, m) FOR(j, 0, i + 1) c[i][j] += a[j][k] * 1.5 * b[i][k] + b[j][k] * 1.5 * a[i][k];
})

KERNEL(symmetric_product, FOR(i, 0, n) FOR(j, 0, m) {
    double below = 0;
    FOR(k, 0, i) { c[k][j] += 1.5 * b[i][j] * a[i][k]; below += b[k][j] * a[i][k]; }
    c[i][j] = 1.25 * c[i][j] + 1.5 * b[i][j] * a[i][i] + 1.5 * below;
})

KERNEL(triangular_product, FOR(i, 0, n) FOR(j, 0, m) {
    FOR(k, i + 1, n) b[i][j] += a[k][i] * b[k][j];
    b[i][j] = 1.5 * b[i][j];
})

KERNEL(rows_in_place, FOR(i, 0, n) {
    FOR(j, 0, m / 6) { x[j] = 0; FOR(k, 0, m / 6) x[j] += a[i][k] * b[k][j]; }
    FOR(j, 0, m / 6) a[i][j] = x[j];
})

KERNEL(two_sums, FOR(i, 0, n) {
    z[i] = y[i] = 0;
    FOR(j, 0, n) { z[i] = a[i][j] * x[j] + z[i]; y[i] = b[i][j] * x[j] + y[i]; }
    y[i] = 1.5 * z[i] + 1.25 * y[i];
})

KERNEL(both_sides,
    FOR(i, 0, n) FOR(j, 0, n) x[i] = x[i] + a[i][j] * z[j];
    FOR(i, 0, n) FOR(j, 0, n) y[i] = y[i] + a[j][i] * z[j];)

KERNEL(update_and_apply,
    FOR(i, 0, n) FOR(j, 0, n) a[i][j] = a[i][j] + z[i] * y[j];
    FOR(i, 0, n) FOR(j, 0, n) x[i] = x[i] + 1.25 * a[j][i] * y[j];
    FOR(i, 0, n) x[i] = x[i] + z[i];
    FOR(i, 0, n) FOR(j, 0, n) z[i] = z[i] + 1.5 * a[i][j] * x[j];)

KERNEL(normal_equations, FOR(i, 0, n) {
    z[i] = 0;
    FOR(j, 0, m) z[i] = z[i] + a[i][j] * x[j];
    FOR(j, 0, m) y[j] = y[j] + a[i][j] * z[i];
})

KERNEL(conjugate_step, FOR(i, 0, n) {
    z[i] = 0;
    FOR(j, 0, m) { y[j] = y[j] + b[0][i] * a[i][j]; z[i] = z[i] + a[i][j] * x[j]; }
})

KERNEL(correlate,
    FOR(j, 0, m) { x[j] = 0; FOR(i, 0, n) x[j] += a[i][j]; x[j] /= n; }
    FOR(j, 0, m) {
        y[j] = 0;
        FOR(i, 0, n) y[j] += (a[i][j] - x[j]) * (a[i][j] - x[j]);
        y[j] = sqrt(y[j] / n);
        y[j] = y[j] <= 0.1 ? 1 : y[j];
    }
    FOR(i, 0, n) FOR(j, 0, m) { a[i][j] -= x[j]; a[i][j] /= sqrt(n) * y[j]; }
    FOR(i, 0, m - 1) {
        c[i][i] = 1;
        FOR(j, i + 1, m) { c[i][j] = 0; FOR(k, 0, n) c[i][j] += a[k][i] * a[k][j]; c[j][i] = c[i][j]; }
    })

KERNEL(square_root_factor, FOR(i, 0, n) {
    FOR(j, 0, i) { FOR(k, 0, j) a[i][j] -= a[i][k] * a[j][k]; a[i][j] /= a[j][j]; }
    FOR(k, 0, i) a[i][i] -= a[i][k] * a[i][k];
    a[i][i] = sqrt(a[i][i]);
})

KERNEL(factor_and_solve,
    FOR(i, 0, n) {
        FOR(j, 0, i) { double w = a[i][j]; FOR(k, 0, j) w -= a[i][k] * a[k][j]; a[i][j] = w / a[j][j]; }
        FOR(j, i, n) { double w = a[i][j]; FOR(k, 0, i) w -= a[i][k] * a[k][j]; a[i][j] = w; }
    }
    FOR(i, 0, n) { double w = z[i]; FOR(j, 0, i) w -= a[i][j] * y[j]; y[i] = w; }
    DOWN(i, n - 1, 0) { double w = y[i]; FOR(j, i + 1, n) w -= a[i][j] * x[j]; x[i] = w / a[i][i]; })

KERNEL(substitute, FOR(i, 0, n) {
    x[i] = y[i];
    FOR(j, 0, i) x[i] -= a[i][j] * x[j];
    x[i] = x[i] / a[i][i];
})

KERNEL(orthogonalize, FOR(k, 0, n / 8) {
    double norm = 0;
    FOR(i, 0, n) norm += a[i][k] * a[i][k];
    c[k][k] = sqrt(norm);
    FOR(i, 0, n) b[i][k] = a[i][k] / c[k][k];
    FOR(j, k + 1, m) {
        c[k][j] = 0;
        FOR(i, 0, n) c[k][j] += b[i][k] * a[i][j];
        FOR(i, 0, n) a[i][j] = a[i][j] - b[i][k] * c[k][j];
    }
})

KERNEL(toeplitz, double scale = 1, reflection = -x[0]; FOR(k, 1, n) {
    double sum = 0;
    scale *= 1 - reflection * reflection;
    FOR(i, 0, k) sum += x[k - i - 1] * y[i];
    reflection = -(x[k] + sum) / scale;
    FOR(i, 0, k) z[i] = y[i] + reflection * y[k - i - 1];
    FOR(i, 0, k) y[i] = z[i];
    y[k] = reflection;
})
