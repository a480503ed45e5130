// Stencils, filters and dynamic programming.
#include "driver.h"

KERNEL(smooth_line, FOR(t, 0, 50 * steps) {
    FOR(i, 1, n - 1) y[i] = 0.33 * (x[i - 1] + x[i] + x[i + 1]);
    FOR(i, 1, n - 1) x[i] = 0.33 * (y[i - 1] + y[i] + y[i + 1]);
})

KERNEL(smooth_plane, FOR(t, 0, 4 * steps) {
    FOR(i, 1, n - 1) FOR(j, 1, m - 1) b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j] + a[i - 1][j]);
    FOR(i, 1, n - 1) FOR(j, 1, m - 1) a[i][j] = 0.2 * (b[i][j] + b[i][j - 1] + b[i][j + 1] + b[i + 1][j] + b[i - 1][j]);
})

#define DIFFUSE(to, from) \
    FOR(i, 1, side - 1) FOR(j, 1, side - 1) FOR(k, 1, side - 1) \
        to[i][j][k] = 0.125 * (from[i + 1][j][k] - 2 * from[i][j][k] + from[i - 1][j][k]) + \
                      0.125 * (from[i][j + 1][k] - 2 * from[i][j][k] + from[i][j - 1][k]) + \
                      0.125 * (from[i][j][k + 1] - 2 * from[i][j][k] + from[i][j][k - 1]) + from[i][j][k];

KERNEL(diffuse_cube,
    int side = n < 1000 ? 1 + (n > 15) * 5 + (n > 50) * 10 : 106;
    double(*u)[side][side] = (void *)a, (*v)[side][side] = (void *)b;
    FOR(t, 0, 2 * steps) { DIFFUSE(v, u) DIFFUSE(u, v) })

KERNEL(relax_in_place, FOR(t, 0, steps / 2) FOR(i, 1, n - 1) FOR(j, 1, m - 1)
    a[i][j] = (a[i - 1][j - 1] + a[i - 1][j] + a[i - 1][j + 1] + a[i][j - 1] + a[i][j] + a[i][j + 1] + a[i + 1][j - 1] +
               a[i + 1][j] + a[i + 1][j + 1]) / 9;)

KERNEL(fields, FOR(t, 0, 3 * steps) {
    FOR(j, 0, m) b[0][j] = t;
    FOR(i, 1, n) FOR(j, 0, m) b[i][j] = b[i][j] - 0.5 * (c[i][j] - c[i - 1][j]);
    FOR(i, 0, n) FOR(j, 1, m) a[i][j] = a[i][j] - 0.5 * (c[i][j] - c[i][j - 1]);
    FOR(i, 0, n - 1) FOR(j, 0, m - 1) c[i][j] = c[i][j] - 0.7 * (a[i][j + 1] - a[i][j] + b[i + 1][j] - b[i][j]);
})

KERNEL(alternate, double e = x[0], f = 1 + x[0], g = y[0]; FOR(t, 0, steps / 2) {
    FOR(i, 1, n - 1) {
        b[0][i] = 1, c[i][0] = 0, d[i][0] = b[0][i];
        FOR(j, 1, n - 1) {
            c[i][j] = -g / (e * c[i][j - 1] + f);
            d[i][j] = (-e * a[j][i - 1] + f * a[j][i] - g * a[j][i + 1] - e * d[i][j - 1]) / (e * c[i][j - 1] + f);
        }
        b[n - 1][i] = 1;
        DOWN(j, n - 2, 1) b[j][i] = c[i][j] * b[j + 1][i] + d[i][j];
    }
    FOR(i, 1, n - 1) {
        a[i][0] = 1, c[i][0] = 0, d[i][0] = a[i][0];
        FOR(j, 1, n - 1) {
            c[i][j] = -e / (g * c[i][j - 1] + f);
            d[i][j] = (-g * b[i - 1][j] + f * b[i][j] - e * b[i + 1][j] - g * d[i][j - 1]) / (g * c[i][j - 1] + f);
        }
        a[i][n - 1] = 1;
        DOWN(j, n - 2, 1) a[i][j] = c[i][j] * a[i][j + 1] + d[i][j];
    }
})

KERNEL(recursive_filter, double decay = exp(-x[0]) / 2;
    FOR(i, 0, n) {
        double last = 0, before = 0, input = 0;
        FOR(j, 0, m) {
            b[i][j] = 0.3 * a[i][j] + 0.2 * input + decay * last - 0.1 * before;
            input = a[i][j], before = last, last = b[i][j];
        }
    }
    FOR(i, 0, n) FOR(j, 0, m) d[i][j] = decay * (b[i][j] + a[i][j]);
    FOR(j, 0, m) {
        double last = 0, before = 0, input = 0, earlier = 0;
        DOWN(i, n - 1, 0) {
            c[i][j] = 0.3 * input + 0.2 * earlier + decay * last - 0.1 * before;
            earlier = input, input = d[i][j], before = last, last = c[i][j];
        }
    })

#define INTEGERS(name, from) \
    int(*name)[ROW] = (void *)c; \
    FOR(i, 0, n) FOR(j, 0, n) name[i][j] = (int)(from[i][j] * 1e4) % 97;
#define MAX(left, right) ((left) >= (right) ? (left) : (right))

KERNEL(shortest_paths, INTEGERS(path, d) FOR(k, 0, n / 4) FOR(i, 0, n) FOR(j, 0, n)
    path[i][j] = path[i][j] < path[i][k] + path[k][j] ? path[i][j] : path[i][k] + path[k][j];)

KERNEL(fold_sequence, INTEGERS(best, d) const char *letters = (void *)x; DOWN(i, n - 1, 0) FOR(j, i + 1, n) {
    if (j - 1 >= 0) best[i][j] = MAX(best[i][j], best[i][j - 1]);
    if (i + 1 < n) best[i][j] = MAX(best[i][j], best[i + 1][j]);
    if (j - 1 >= 0 && i + 1 < n) {
        if (i < j - 1) best[i][j] = MAX(best[i][j], best[i + 1][j - 1] + (letters[i] + letters[j] == 3 ? 1 : 0));
        else best[i][j] = MAX(best[i][j], best[i + 1][j - 1]);
    }
    FOR(k, i + 1, j) best[i][j] = MAX(best[i][j], best[i][k] + best[k + 1][j]);
})
