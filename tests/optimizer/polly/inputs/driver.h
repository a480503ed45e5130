// Runs kernels on pseudo-random matrices, and prints a hash of all memory after each.
//
// Without arguments, every kernel runs with sizes that are zero, one, below and above the least for which new code is
// taken, and no multiple of a tile, and once with arrays that overlap. `NAME N` times one kernel, or all with `all`.
// With -DSIZE=N, the sizes and the length of a row are constants.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define FOR(i, from, to) for (int i = (from); i < (to); i++)
#define DOWN(i, from, to) for (int i = (from); i >= (to); i--)

// Each of the four matrices has `row` rows of `row` elements, and each vector `row` elements. n and m are at most that.
#ifdef SIZE
#define ROW (SIZE + SIZE / 10)
#define SIZES int n = SIZE, m = ROW;
#else
#define ROW row
#define SIZES int n = given_n, m = given_m;
#endif
#define PARAMETERS \
    int given_n, int given_m, int row, int steps, double a[][ROW], double b[][ROW], double c[][ROW], double d[][ROW], \
        double *x, double *y, double *z

typedef void Kernel(int, int, int, int, void *, void *, void *, void *, double *, double *, double *);
static struct { const char *name; Kernel *run; } kernels[100];
static int kernel_count;

#define KERNEL(title, ...) \
    __attribute__((noinline)) void title(PARAMETERS) { SIZES __VA_ARGS__ } \
    __attribute__((constructor(200 + __LINE__))) static void list_##title(void) { \
        kernels[kernel_count].name = #title; \
        kernels[kernel_count++].run = (Kernel *)title; \
    }

static uint64_t run(Kernel *kernel, int n, int m, int row, int steps, int overlaps, double *seconds) {
    size_t area = (size_t)row * row, count = 4 * area + 3 * row;
    double *all = malloc(count * sizeof *all), *vectors = all + 4 * area;
    uint64_t state = 1, hash = 0;
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        all[i] = (1 + (state >> 54)) / (1024. * row) + (i < 4 * area && i % area % (row + 1) == 0 ? 2 : 0);
    }
    clock_t start = clock();
    kernel(n, m, row, steps, all, overlaps ? all + 1 : all + area, overlaps ? all + row : all + 2 * area, all + 3 * area,
           vectors, overlaps ? vectors + 1 : vectors + row, vectors + 2 * row);
    *seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        if (all[i] == all[i]) memcpy(&bits, &all[i], sizeof bits);
        hash = (hash ^ bits) * 1099511628211u + (hash >> 29);
    }
    free(all);
    return hash;
}

int main(int argc, char **argv) {
    static const int cases[][5] = {{0, 0, 2, 0, 0},   {1, 1, 2, 1, 0},    {0, 5, 5, 2, 0},     {3, 2, 4, 2, 0},
                                   {16, 16, 16, 3, 0}, {37, 29, 41, 19, 0}, {53, 70, 70, 5, 0}, {23, 23, 25, 2, 1}};
    for (int k = 0; k < kernel_count; k++) {
        uint64_t hash = 0;
        double seconds;
        if (argc > 2) {
            int n = atoi(argv[2]);
            if (strcmp(argv[1], "all") && strcmp(argv[1], kernels[k].name)) continue;
            hash = run(kernels[k].run, n, n + n / 10, n + n / 10, 20, 0, &seconds);
            printf("%s %016llx %.4f\n", kernels[k].name, (unsigned long long)hash, seconds);
            continue;
        }
        for (const int(*it)[5] = cases; it < cases + sizeof cases / sizeof *cases; it++)
            hash = 31 * hash + run(kernels[k].run, (*it)[0], (*it)[1], (*it)[2], (*it)[3], (*it)[4], &seconds);
        printf("%s %016llx\n", kernels[k].name, (unsigned long long)hash);
    }
}
