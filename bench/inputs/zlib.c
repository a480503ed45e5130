// Compresses and restores made-up text at three levels.
#include <stdio.h>
#include <string.h>

#include "zlib.h"

enum { LENGTH = 4 << 20 };
static unsigned char text[LENGTH], packed[2 * LENGTH], restored[LENGTH];

int main(void) {
    for (unsigned state = 1, at = 0; at < LENGTH; at++) {
        state = state * 1664525 + 1013904223;
        text[at] = at > 64 && state >> 30 ? text[at - 1 - at / 16 % 64] : 'a' + (state >> 16) % 26;
    }
    for (int level = 1; level <= 9; level += 4) {
        uLongf packed_length = sizeof packed, length = LENGTH;
        if (compress2(packed, &packed_length, text, LENGTH, level)) return 1;
        if (uncompress(restored, &length, packed, packed_length) || memcmp(text, restored, LENGTH)) return 1;
        printf("%lu %lx\n", packed_length, crc32(0, packed, packed_length));
    }
    return 0;
}
