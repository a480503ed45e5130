// Variables beyond 2 GiB, in the medium code model.
// TARGET: x86_64
// CFLAGS: -mcmodel=medium
// OUT: 1 3 4 6 7 0.5 6
#include "inputs/far_data.h"
