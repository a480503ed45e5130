// Loads of what the iteration before has stored, and those that only seem so.
// REQUIRES: clang-22
// SETUP: clang-22 -O3 -Xclang -disable-llvm-passes -fPIE -emit-llvm -c %s -o raw.bc
// SETUP: opt-rs raw.bc -S -o new.ll -verify-each -passes=sroa,instcombine,simplifycfg,loop-rotate,indvars,loop-load-elim
// RUN: llc-rs -relocation-model=pic -filetype=obj new.ll -o new.o && cc new.o -o program && ./program
// CHECK: 8 33 5 1 2

// RUN: cat new.ll
#include <stdio.h>
#define FOR for (long i = 1; i < n; i++)

// CHECK-LABEL: @forwarded(
// CHECK: phi i32
// CHECK-NOT: load
// CHECK: ret void
void forwarded(int *restrict a, int *restrict b, long row, long n) { FOR a[row + i] = 2 * a[row - 1 + i], b[i] = 7; }

void overlapping(int *a, int *b, long n) { FOR a[i] = a[i - 1] + 1, b[i] += 10; }

void overwritten(int *a, long n) { FOR a[i] = a[i - 1] + 1, a[2] *= 2; }

void conditional(int *a, long n) {
    FOR {
        int last = a[i - 1];
        if (i & 1) a[i] = last + 1;
    }
}

void downward(int *a, long n) { FOR a[n - i - 1] = a[n - i] + 1; }

int main(void) {
    int a[5][8] = {{0, 1}}, b[8];
    forwarded(a[0], b, 1, 4);
    overlapping(a[1], a[1], 4);
    overwritten(a[2], 4);
    conditional(a[3], 4);
    downward(a[4], 3);
    printf("%d %d %d %d %d\n", a[0][4], a[1][3], a[2][3], a[3][3], a[4][0]);
}
