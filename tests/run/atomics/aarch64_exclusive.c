// Atomic operations by loops of exclusive loads and stores.
// TARGET: aarch64
// CFLAGS: -mno-outline-atomics
// OUT: 0 40000 40000 40000
#include "inputs/updates.h"
