// Loads and stores of neighbouring bytes may become one, unless something between them sees or changes those bytes.
// OUT: 102 1020304 4030201 102030405060708
// OUT: 1020304 ff020304
// OUT: 11 22 33 44 44 33 22 11
// OUT: 1 9 3 4 2
// OUT: 0 1 1 2147483647
#include <stdint.h>
#include <stdio.h>
#define APART __attribute__((noinline))

APART uint32_t big16(const uint8_t *p) { return p[0] << 8 | p[1]; }
APART uint32_t big32(const uint8_t *p) { return (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }
APART uint32_t little32(const uint8_t *p) { return p[0] | p[1] << 8 | p[2] << 16 | (uint32_t)p[3] << 24; }
APART uint64_t big64(const uint8_t *p) {
    uint64_t value = 0;
    for (int index = 0; index < 8; index++) value = value << 8 | p[index];
    return value;
}
APART uint32_t big32_around_store(const uint8_t *p, uint8_t *other) {
    uint32_t top = p[0];
    *other = 0xff;
    return top << 24 | p[1] << 16 | p[2] << 8 | p[3];
}
APART void put_both(uint8_t *p, uint32_t value) {
    p[0] = value >> 24, p[1] = value >> 16, p[2] = value >> 8, p[3] = value;
    p[4] = value, p[5] = value >> 8, p[6] = value >> 16, p[7] = value >> 24;
}
APART int constants_around_load(uint8_t *p, uint8_t *other) {
    p[0] = 1, p[1] = 2;
    int seen = *other;
    *other = 9;
    p[2] = 3, p[3] = 4;
    return seen;
}
APART int release(int *count) {
    int old = *count;
    *count = (unsigned)old - 1;
    return old < 2;
}

int main(void) {
    uint8_t b[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    printf("%x %x %x %lx\n", big16(b), big32(b), little32(b), big64(b));
    uint32_t before = big32_around_store(b, b);
    printf("%x %x\n", before, big32(b));
    put_both(b, 0x11223344);
    printf("%x %x %x %x %x %x %x %x\n", b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]);
    int seen = constants_around_load(b, b + 1);
    printf("%d %d %d %d %d\n", b[0], b[1], b[2], b[3], seen);
    int count = 2, least = INT32_MIN, first = release(&count), second = release(&count), third = release(&least);
    printf("%d %d %d %d\n", first, second, third, least);
}
