// Functions that are marked for AVX-512 get by with AVX2.
// TARGET: x86_64
// REQUIRES: cpu:avx2 cpu:fma cpu:bmi2
// CFLAGS: -march=x86-64-v4 -mprefer-vector-width=512
// OUT: 6480 checks, 0 wrong
#include "inputs/lanes.h"
