// Idioms, addresses, floats and library calls, each for all pairs of some numbers at the edges.
// PASSES: sroa,simplifycfg,instcombine,aggressive-instcombine,reassociate,bdce,float2int,div-rem-pairs,instcombine
// OUT: rotate 997722a1faac86ec
// OUT: swap 7e45eafe683b635c
// OUT: saturate b59dc9ee2d8ff88d
// OUT: overflow a2c200b1228f67f2
// OUT: write_bytes 6571a9af94944a30
// OUT: read_bytes c92d2493c47507d8
// OUT: regroup 1db6439ee8d28eb6
// OUT: divide d82b917bd64bf5d6
// OUT: addresses c25d17934042df1e
// OUT: floats 500e6b9b8340b34b
// OUT: whole_floats 98b2b3e4686f749f
// OUT: lanes 3df76f208e3ba2ee
// OUT: strings 6a1e221f7e86c3f7
// OUT: formats 9b8fa3b2f22daf74
// OUT: errors 5b9451c754ce1bc
// OUT: done
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef unsigned char byte;
typedef unsigned long word;
typedef unsigned quad __attribute__((vector_size(16)));

static byte bytes[64];
static char text[64];
static struct record { long key; short parts[5]; } records[32];

#define CASES(X) \
    X(rotate, h = (a << (b & 31) | a >> (-b & 31)) + (unsigned short)((unsigned short)a << 8 | (unsigned short)a >> 8)) \
    X(swap, h = a << 24 | (a & 0xff00) << 8 | (a >> 8 & 0xff00) | a >> 24) \
    X(saturate, int s = (short)a + (short)b; h = (s > 32767 ? 32767 : s < -32768 ? -32768 : s) ^ (a > b ? a - b : 0)) \
    X(overflow, int r; h = __builtin_mul_overflow((int)a, -3, &r) + 2 * __builtin_sub_overflow(a, b, &a)) \
    X(write_bytes, byte *p = bytes + (b & 7); p[0] = a >> 24; p[1] = a >> 16; p[2] = a >> 8; p[3] = a; h = bytes[b & 3]) \
    X(read_bytes, byte *p = bytes + (a & 7); h = (word)p[1] << 8 | (word)p[2] << 16 | p[4] << 8 | p[3]) \
    X(regroup, h = (a + 5 - b) + (b - a * 3) - (7 - a) + b + b + (a ^ b ^ 9 ^ a)) \
    X(divide, h = a / (b | 1); if (a & 2) h += a % (b | 1)) \
    X(addresses, short *p = &records[a & 15].parts[b & 3], *q = records[(b & 15) + 1].parts; \
      h = ((char *)p - (char *)q) * 2 + ((char *)p < (char *)q)) \
    X(floats, float x = (int)a, y = b + 0.5f; float r = (double)x / (double)y; h = (long)(-r / 4) + ((double)x < 1.5)) \
    X(whole_floats, h = (int)((short)a * 3.0 - (byte)b) + ((float)(byte)a <= (float)(signed char)b)) \
    X(lanes, quad v = {a, b, 1, 2}, w = {v[1], v[0], v[3], a}; w = __builtin_shufflevector(w, v + 1, 3, 4, 0, 7); \
      h = w[0] * 3 + w[1] * 5 + (w * w)[2] + w[3]) \
    X(strings, strcpy(text, "ab"); strcat(text, "cd"); text[a & 3] = b; \
      h = (strlen(text) == 0) + 2 * !memcmp(text, "abcd", 4) + 4 * (strcmp(text, "") > 0) + 8 * (strchr(text, 0) - text)) \
    X(formats, h = sprintf(text, "%s", "four") + snprintf(text + 4, 3, "long") + strlen(text) + strlen(a ? "x" : "yz")) \
    X(errors, errno = 0; log((int)a); h = errno; errno = 0; exp((int)b); h = h * 64 + errno)

#define DEFINE(name, ...) static word name(unsigned a, unsigned b) { word h; __VA_ARGS__; return h; }
#define ROW(name, ...) {#name, name},
CASES(DEFINE)

struct { const char *name; word (*run)(unsigned, unsigned); } cases[] = {CASES(ROW)};
unsigned numbers[] = {0, 1, 2, 97, 255, 1000, 0x7fff, 0x8000, 0x12345678, 0x2aaaaaab, 0x7fffffff, 0x80000000, -2, -1};
enum { COUNT = sizeof numbers / sizeof *numbers };

int main(void) {
    for (int i = 0; i < sizeof cases / sizeof *cases; i++) {
        word sum = 0;
        for (int pair = 0; pair < COUNT * COUNT; pair++)
            sum = sum * 1000003 + cases[i].run(numbers[pair / COUNT], numbers[pair % COUNT]);
        printf("%s", cases[i].name);
        printf(" ");
        printf("%lx\n", sum);
    }
    printf("done\n");
}
