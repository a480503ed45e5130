// Each loop runs for all pairs of some bounds, among them those at which its counter wraps.
// PASSES: sroa,loop-rotate,licm,simple-loop-unswitch<nontrivial>,loop-idiom,indvars,loop-deletion,loop-unroll
// PASSES: sroa,indvars,loop-unroll-full,licm,loop-rotate,indvars
// OUT: up 1a730b823549d7a3
// OUT: inclusive 1d70e74416bb4c9e
// OUT: down 207b74cb86c70b66
// OUT: wraps dc62995b4e9b875e
// OUT: odd_step adfd495768c78c74
// OUT: signed_bytes 1a0df1ec75b9335d
// OUT: at_least_once 28b3428febb5bc3b
// OUT: two_exits c74fc4a0ea46e150
// OUT: triangle 6a4f358651cf5bb6
// OUT: pointers 741172f38fed6285
// OUT: first f1ed9f436049b1b6
// OUT: chooses 6d917d4f6e8c2d9d
// OUT: promotes e62349e95623fe32
// OUT: fills 98dab5fd3ba514d2
// OUT: moves 4780d69bce2b08f6
// OUT: smears 687e2d58f185d878
// OUT: meets 1e455d922a8005c
// OUT: bits 92a2579b88b23380
#include <stdio.h>

typedef unsigned char byte;
typedef unsigned long word;

static byte bytes[600], others[600];
unsigned total;

#define CASES(X) \
    X(up, for (int i = a; i < b; i++) h = h * 3 + bytes[i]) \
    X(inclusive, for (int i = a; i <= b; i += 3) h += 5) \
    X(down, for (unsigned i = a; i > b; i--) h ^= (word)i << (i & 7)) \
    X(wraps, for (byte i = a; i != b; i++) h += i) \
    X(odd_step, for (byte i = a; i != b; i += 5) h++) \
    X(signed_bytes, for (signed char i = a; i < (signed char)b; i++) h = h * 5 + i) \
    X(at_least_once, byte i = a; do h += 2; while (++i < b); h += i) \
    X(two_exits, int i; for (i = 0; i < a; i++) { if (i == b) break; h += 7; } h += i) \
    X(triangle, for (int i = 0; i < a % 9; i++) for (int j = i + 1; j < b % 11; j++) h = h * 3 + bytes[i * b % 50 + j]) \
    X(pointers, for (byte *p = bytes + a; p < bytes + b; p += 2) h += *p) \
    X(first, word last = 9; for (int i = 0; i < a; i++) { h += i == 0 ? b : last; last = 4; }) \
    X(chooses, for (int i = 0; i < a; i++) switch (b & 3) { case 0: h++; break; case 1: h *= 3; break; default: h += i; }) \
    X(promotes, for (int i = a; i < b; i++) { total += i; if (total % 97 == 0) break; } h = total) \
    X(fills, for (int i = a; i >= b; i--) others[i] = a; h = others[b] + others[200] + others[a + 1]) \
    X(moves, for (int i = a; i < b; i++) bytes[i] = bytes[i + 3]; h = bytes[a] + bytes[b]; bytes[b] += a) \
    X(smears, for (int i = a; i < b; i++) others[i + 1] = others[i]; h = others[b]; others[b] += 3) \
    X(meets, int i = a, j = b; for (; i < j; i += 2, j--) h += 3; h = h * 999 + i) \
    X(bits, for (int bit = 1; bit < 256; bit <<= 1) h = h * 2 + !!(a & bit))

#define DEFINE(name, ...) __attribute__((noinline)) word name(byte a, byte b) { word h = 1; __VA_ARGS__; return h; }
#define ROW(name, ...) {#name, name},
CASES(DEFINE)
static const struct { const char *name; word (*run)(byte, byte); } cases[] = {CASES(ROW)};

int main(void) {
    static const byte bounds[] = {0, 1, 2, 3, 7, 8, 9, 17, 126, 127, 128, 129, 254, 255};
    for (int i = 0; i < 600; i++) bytes[i] = i * 37;
    for (unsigned i = 0; i < sizeof cases / sizeof *cases; i++) {
        word sum = 0;
        for (unsigned a = 0; a < sizeof bounds; a++)
            for (unsigned b = 0; b < sizeof bounds; b++) sum = sum * 31 + cases[i].run(bounds[a], bounds[b]);
        printf("%s %lx\n", cases[i].name, sum);
    }
}
