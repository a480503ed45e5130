// System registers are read and written by name and by number.
// TARGET: aarch64
// OUT: 1 1
#include <arm_acle.h>
#include <fenv.h>
#include <stdio.h>

int main(void) {
  __arm_wsr64("FPCR", 3 << 22);
  printf("%d %d\n", fegetround() == FE_TOWARDZERO, __arm_rsrp("3:3:13:0:2") == __builtin_thread_pointer());
}
