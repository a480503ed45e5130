// Outlined code in functions that sign their return address and mark their branch targets.
// TARGET: aarch64
// FLAGS: -enable-machine-outliner
// CFLAGS: -mbranch-protection=pac-ret+leaf+b-key+bti
// OUT: 4905784891 108968507594 0.0012
// OUT: 9811608362 217936487395 0.0073
// OUT: 14717424171 88533855860 0.0159
// OUT: 19623247642 435872449905 0.0270
// OUT: 24529063451 428909872614 0.0404
#include "outliner.c"
