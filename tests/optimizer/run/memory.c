// Unions, overlapping copies, escapes and loops that carry memory.
// PASSES: function(sroa,early-cse<memssa>,mldst-motion,gvn,memcpyopt,dse,sroa)
// PASSES: function(memcpyopt,dse,gvn,mem2reg,gvn,dse)
// OUT: 40090000 3.125 04ff0201
// OUT: 1 1 2 3 3 2
// OUT: 7 9 4
// OUT: 1 2 4 8 16
// OUT: 0 5 0 11 12
// OUT: 3 2 6
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

typedef struct { long a, b, c, d, e; } Large;
typedef float Floats __attribute__((vector_size(8)));

static int *kept, counter;

OPAQUE void unions(double d, unsigned char byte) {
    union { double d; unsigned words[2]; } number = {d};
    union { Floats vector; float lanes[2]; } pair = {{1, 2}};
    union { unsigned word; unsigned char bytes[4]; } word = {0x04030201};
    pair.lanes[1] = d;
    word.bytes[2] = byte;
    printf("%08x %g %08x\n", number.words[1], pair.vector[1], word.word);
}

OPAQUE void overlapping(int first) {
    int list[4] = {first, 2, 3, 4};
    memmove(list + 1, list, 3 * sizeof(int));
    struct { int x, y; } p = {list[2], list[3]}, q = p;
    p.x = q.y;
    p.y = q.x;
    printf("%d %d %d %d %d %d\n", list[0], list[1], list[2], list[3], p.x, p.y);
}

OPAQUE void poke(void) {
    if (kept) *kept += 2;
}

OPAQUE void escapes(int rounds, int which) {
    int local = 0, a = 1, b = 4;
    for (int i = 0; i < rounds; i++) {
        local = 5;
        poke();
        kept = &local;
    }
    *(which ? &a : &b) = 9;
    printf("%d %d %d\n", local, a, b);
}

OPAQUE void carried(int *list, int count) {
    for (int i = 1; i < count; i++) {
        list[i] = -1;
        list[i] = 2 * list[i - 1];
    }
    printf("%d %d %d %d %d\n", list[0], list[1], list[2], list[3], list[4]);
}

OPAQUE Large rotate(const Large *from) {
    Large to;
    to.a = from->b, to.b = from->a, to.c = from->c, to.d = from->e + 11, to.e = from->d + 12;
    return to;
}

OPAQUE void copies(long first) {
    Large *heap = malloc(sizeof(Large));
    memset(heap, 0, sizeof(Large));
    heap->a = first;
    Large value = *heap;
    free(heap);
    value = rotate(&value);
    printf("%ld %ld %ld %ld %ld\n", value.a, value.b, value.c, value.d, value.e);
}

int compare(const void *first, const void *second) {
    counter = 3;
    return *(const int *)first - *(const int *)second;
}

OPAQUE void called_back(int *list) {
    counter = 0;
    qsort(list, 2, sizeof(int), compare);
    printf("%d %d %d\n", counter, list[0], list[1]);
}

int main(void) {
    unions(3.125, 0xff);
    overlapping(1);
    escapes(2, 1);
    carried((int[5]){1}, 5);
    copies(5);
    called_back((int[]){6, 2});
}
