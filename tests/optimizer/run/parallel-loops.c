// A parallel loop promises nothing of the accesses within one iteration, so those keep their order.
// PASSES: sroa,instcombine,simplifycfg,loop-rotate,licm,indvars,loop-vectorize
// OUT: reads_its_own 105
// OUT: stores_in_its_test 8 9 70
#include <stdio.h>

#define OPAQUE __attribute__((noinline))

int cells[65], results[64];

OPAQUE void reads_its_own(int chosen, int n) {
#pragma clang loop vectorize(assume_safety)
  for (int i = 0; i < n; i++) {
    cells[i] = i + 100;
    if (i == chosen) results[i] = cells[5];
  }
}

OPAQUE void stores_in_its_test(int *written, int *read, int *copy, long n) {
#pragma clang loop vectorize(assume_safety)
  for (long i = 0; written[i] = i + 7, i < n; i++) copy[i] = read[i];
}

int main(void) {
  reads_its_own(5, 64);
  printf("reads_its_own %d\n", results[5]);
  stores_in_its_test(cells, cells, results, 64);
  printf("stores_in_its_test %d %d %d\n", results[1], results[2], results[63]);
}
