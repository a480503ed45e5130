// TARGET: aarch64
// OUT: 1 0 0 fffffffe
// OUT: 100000000 7 9
// OUT: 0 ff 0
// OUT: 27 62 1
#include <arm_acle.h>
#include <stdio.h>

static unsigned char bytes[2] = {0xff, 0};
static unsigned short half = 0xffff;
static unsigned word = 0xfffffffd;
static unsigned long wide = 0xffffffff;
static unsigned __int128 pair = (unsigned __int128)7 << 64 | 8;

#define INCREMENT(place, load, store) while (store(load(&place) + 1, &place))

int main(int count, char **arguments) {
  INCREMENT(bytes[0], __builtin_arm_ldrex, __builtin_arm_strex);
  INCREMENT(half, __builtin_arm_ldaex, __builtin_arm_stlex);
  INCREMENT(word, __builtin_arm_ldrex, __builtin_arm_stlex);
  INCREMENT(wide, __builtin_arm_ldaex, __builtin_arm_strex);
  INCREMENT(pair, __builtin_arm_ldrex, __builtin_arm_strex);
  printf("%d %x %x %x\n", bytes[0] == 0, bytes[1], half, word);
  printf("%lx %d %d\n", wide, (int)(pair >> 64), (int)pair);

  // A store fails once the monitor is cleared.
  bytes[1] = 0xff;
  __builtin_arm_ldrex(&bytes[1]);
  __builtin_arm_clrex();
  int has_stored = !__builtin_arm_strex(5, &bytes[1]);
  __dmb(11), __dsb(15), __isb(15), __yield(), __nop(), __pldx(1, 2, 1, bytes);
  printf("%d %x %d\n", has_stored, bytes[1], bytes[0]);
  printf("%u %u %d\n", __cls(count + 8), __clsll(count), count);
}
