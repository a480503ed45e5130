// Atomic operations by the instructions of the large system extension.
// TARGET: aarch64
// CFLAGS: -march=armv8.1-a
// OUT: 0 40000 40000 40000
#include "inputs/updates.h"
