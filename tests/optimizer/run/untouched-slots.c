// A store that never runs promises nothing, neither by `restrict` nor by its type.
// PASSES: function(sroa),always-inline,function(instcombine,loop-rotate,licm,gvn)
// OUT: restricted 7
// OUT: written_before 1.5
// OUT: written_within 2.5
#include <stdio.h>

#define OPAQUE __attribute__((noinline))
#define ALWAYS static inline __attribute__((always_inline))

typedef union { int whole[4]; float real[4]; } Cells;

int never[8];

ALWAYS void count_and_fill(int *restrict count, int *cells, const int *is_counted, int n, int step) {
  for (int i = 0; i < n; i++) {
    if (is_counted[i]) ++*count;
    cells[i * step] = i + 7;
  }
}

ALWAYS void hide_origin(int *count, int *cells, const int *is_counted, int n, int step) {
  count_and_fill(count, cells, is_counted, n, step);
}

OPAQUE int restricted(const int *is_counted, int n, int step, int read) {
  int cells[8] = {0};
  hide_origin(cells, cells + read, is_counted, n, step);
  return cells[read];
}

OPAQUE float written_before(const int *is_counted, int n, int written, int read) {
  Cells cells;
  int *whole = (int *)&cells;
  float *real = (float *)&cells;
  *whole = 5;
  real[written] = 1.5f;
  for (int i = 0; i < n; i++)
    if (is_counted[i]) ++*whole;
  return n < 0 ? whole[read] : real[read];
}

OPAQUE float written_within(const int *is_counted, int n, int step, int read) {
  Cells cells = {0};
  int *whole = (int *)&cells;
  float *real = (float *)&cells;
  for (int i = 0; i < n; i++) {
    if (is_counted[i]) ++*whole;
    real[i * step] = i + 2.5f;
  }
  return n < 0 ? whole[read] : real[read];
}

int main(void) {
  printf("restricted %d\n", restricted(never, 8, 1, 0));
  printf("written_before %g\n", written_before(never, 8, 0, 0));
  printf("written_within %g\n", written_within(never, 4, 1, 0));
}
