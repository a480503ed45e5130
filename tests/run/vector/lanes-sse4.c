// TARGET: x86_64
// REQUIRES: cpu:sse4_2
// CFLAGS: -march=x86-64-v2
// OUT: 6480 checks, 0 wrong
#include "inputs/lanes.h"
