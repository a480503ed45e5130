// Atomic operations by the run-time library.
// TARGET: aarch64
// CFLAGS: -moutline-atomics
// OUT: 0 40000 40000 40000
#include "inputs/updates.h"
