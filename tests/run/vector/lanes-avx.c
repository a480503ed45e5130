// TARGET: x86_64
// REQUIRES: cpu:avx
// CFLAGS: -mavx
// OUT: 6480 checks, 0 wrong
#include "inputs/lanes.h"
