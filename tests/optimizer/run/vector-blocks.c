// PASSES: sroa,instcombine,slp-vectorizer,vector-combine
// OUT: 24 kernels, 0 wrong
#include "inputs/twins.h"

#define FOUR(step) step(0) step(1) step(2) step(3)
#define EIGHT(step) FOUR(step) step(4) step(5) step(6) step(7)
#define LOAD(i) __typeof__(+*a) x##i = b[i], y##i = c[i];
#define ADD(i) a[i] = b[i] + c[i];
#define STORE(i) a[i] = x##i * 2 + y##i;
#define UPDATE(i) a[i] = a[i] * 2 + a[i + 8];
#define DOT(i) +b[i] * c[i]
typedef float Floats __attribute__((vector_size(16), aligned(4)));

KERNEL(float, interleaved_with_stores, FOUR(ADD))
KERNEL(float, loads_first, FOUR(LOAD) FOUR(STORE))
KERNEL(u16, eight_lanes, EIGHT(LOAD) EIGHT(STORE))
KERNEL(double, in_place, EIGHT(UPDATE))
KERNEL(float, commuted, FOUR(LOAD) a[0] = x0 * 3 + y0; a[1] = y1 + 4 * x1; a[2] = x2 * 5 + y2; a[3] = y3 + x3 * 6)
KERNEL(float, alternating, FOUR(LOAD) a[0] = x0 - y0; a[1] = x1 + y1; a[2] = x2 - y2; a[3] = x3 + y3)
KERNEL(float, jumbled, FOUR(LOAD) a[3] = x1 / 3 + y0; a[1] = x0 / 3 + y1; a[2] = x3 / 3 + y2; a[0] = x2 / 3 + y3)
KERNEL(float, repeated, FOUR(LOAD) a[0] = x0 * y0; a[1] = x0 * y1; a[2] = x1 * y2; a[3] = x1 * y3)
KERNEL(float, halves, FOUR(LOAD) float u = b[8], v = b[9]; a[0] = x0 / y0; a[1] = x1 / y1; a[2] = u / y2; a[3] = v / y3)
KERNEL(double, complex_product, LOAD(0) LOAD(1) a[0] = x0 * y0 - x1 * y1; a[1] = x0 * y1 + x1 * y0)
KERNEL(double, used_before, LOAD(0) LOAD(1) double u = x0 / 3; long k = u; double v = x1 / 3; a[0] = u; a[1] = v; return k)
KERNEL(double, used_after, LOAD(0) LOAD(1) a[0] = x0 / 7 + y0; a[1] = x1 / 7 + y1; return (long)(x1 / 7))
KERNEL(double, lane_feeds_lane, LOAD(0) LOAD(1) double u = x0 / 3 + y0, v = u / 5 + y1; a[0] = u; a[1] = v)
KERNEL(double, read_between, LOAD(0) LOAD(1) a[0] = x0 / 3; double seen = c[-5]; a[1] = x1 / 3; return (long)seen)
KERNEL(double, overwritten, double u = a[2] / 3; a[2] = a[0]; a[0] = u; double v = a[3] / 3; a[3] = a[1]; a[1] = v)
KERNEL(u32, stored_twice, FOUR(LOAD) FOUR(STORE) c[1] = a[2]; a[1] = 9; a[0] = 8)
KERNEL(int, choices, FOUR(LOAD) a[0] = x0 < y0 ? 1 : x0; a[1] = y1 > x1 ? 2 : x1; a[2] = x2 < y2 ? 3 : x2; a[3] = x3 < y3 ? 4 : x3)
KERNEL(u32, sum, return a[3] + a[0] + n + a[2] + a[1] + a[7] + a[5] + a[4] + a[6] + a[2])
KERNEL(short, dot, return 0 EIGHT(DOT))
KERNEL(float, ordered_sum, return (long)(1e9f EIGHT(DOT)))
KERNEL(u32, parity, return (a[0] ^ a[1] ^ a[2] ^ a[3] ^ a[4] ^ a[5] ^ a[6] ^ a[7]) * (u64)a[5])
KERNEL(float, built, FOUR(LOAD) *(Floats *)a = (Floats){x0 + y0, x1 + y1, x2 + y2, x3 + y3} * *(Floats *)a)
KERNEL(float, lanes, Floats v = *(Floats *)b * *(Floats *)c; (*(Floats *)a)[2] = v[0] / v[1]; return (long)((*(Floats *)c)[3] + v[3]))
KERNEL(double, carried, double u = 0, v = 1; for (int i = 0; i < n; i++) u = u / 2 + b[2 * i], v = v / 2 + b[2 * i + 1]; return (long)(u - v))

int main(void) {
    static const int lengths[] = {0, 1, 9};
    return compare_twins(lengths, sizeof lengths / sizeof *lengths);
}
