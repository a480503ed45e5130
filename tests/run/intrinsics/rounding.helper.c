#include <float.h>
#include <math.h>
#include <stdio.h>

void narrow(double, float *), turn(double, double *), turn_floats(const float *, float *);

static int wrong;

static void expect(double input, double result, double right, double tolerance) {
    int is_near = (result == right || fabs(result - right) <= tolerance) && !signbit(result) == !signbit(right);
    if (!(isnan(right) ? isnan(result) : is_near)) wrong += !!printf("%a gives %a, not %a\n", input, result, right);
}

int main(void) {
    const double ulp = FLT_EPSILON, least = FLT_TRUE_MIN, root = 0.70710678118654752;
    // The input, and then: to the nearest, toward zero, up, down, and to the nearest with ties away from zero.
    const double truncations[][6] = {
        {1, 1, 1, 1, 1, 1},
        {-0.0, -0.0, -0.0, -0.0, -0.0, -0.0},
        {1 + ulp / 2, 1, 1, 1 + ulp, 1, 1 + ulp},
        {-1 - ulp / 4, -1, -1, -1, -1 - ulp, -1},
        {-1 - ulp * 0.75, -1 - ulp, -1, -1, -1 - ulp, -1 - ulp},
        {1e300, INFINITY, FLT_MAX, INFINITY, FLT_MAX, INFINITY},
        {-1e-300, -0.0, -0.0, -0.0, -least, -0.0},
        {INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY},
        {NAN, NAN, NAN, NAN, NAN, NAN},
    };
    for (unsigned row = 0; row < sizeof truncations / sizeof *truncations; row++) {
        float results[5];
        narrow(truncations[row][0], results);
        for (int mode = 0; mode < 5; mode++) expect(truncations[row][0], results[mode], truncations[row][1 + mode], 0);
    }
    const double turns[][3] = {
        {0, 0, 1}, {-0.0, -0.0, 1}, {0.5, 1, 0}, {1, 0, -1}, {-1, -0.0, -1}, {-0.5, -1, 0}, {1.5, -1, 0},
        {0.25, root, root}, {1000.75, root, -root}, {-2.75, -root, -root}, {1e30, 0, 1}, {INFINITY, NAN, NAN},
    };
    for (unsigned row = 0; row < sizeof turns / sizeof *turns; row++) {
        double angle = turns[row][0], results[2];
        float angles[2] = {0, angle}, lanes[4];
        turn(angle, results);
        turn_floats(angles, lanes);
        for (int which = 0; which < 2; which++) {
            double right = turns[row][1 + which];
            expect(angle, results[which], right, fabs(right) == root ? DBL_EPSILON : 0);
            expect(angle, lanes[2 * which + 1], (float)right, 0);
        }
    }
    printf("%d wrong\n", wrong);
}
