// Which loops are vectorized, and how. run/vector-loops.c checks their results.
// REQUIRES: clang-22
// SETUP: clang-22 --target=x86_64 -O3 -Xclang -disable-llvm-passes -ffp-contract=off -emit-llvm -c %s -o raw.bc
// RUN: opt-rs raw.bc -S -verify-each -passes=sroa,instcombine,simplifycfg,loop-rotate,licm,indvars,loop-distribute,loop-vectorize
#define FOR for (long i = 0; i < n; i++)

// CHECK-LABEL: @apart(
// CHECK-NOT: ptrtoint
// CHECK: fadd <4 x float>
// CHECK-NEXT: fadd <4 x float>
// CHECK: fadd float
void apart(float *restrict a, float *b, long n) { FOR a[i] += b[i]; }

// CHECK-LABEL: @guarded(
// CHECK: icmp ult i64 {{.*}}, 31
// CHECK: store <4 x i32>
void guarded(int *a, int *b, long n) { FOR a[i] = b[i] + 1; }

// CHECK-LABEL: @distance_two(
// CHECK-NOT: <4 x
// CHECK: store <2 x float>
// CHECK-NOT: store <2 x float>
void distance_two(float *a, long n) { FOR a[i + 2] = a[i] / 3; }

// CHECK-LABEL: @distance_one(
// CHECK-NOT: x float>
void distance_one(float *a, long n) { FOR a[i + 1] = a[i] / 3; }

// CHECK-LABEL: @said_to_be_parallel(
// CHECK-NOT: ptrtoint
// CHECK: store <4 x i32>
void said_to_be_parallel(int *a, int *b, long n) {
#pragma clang loop vectorize(assume_safety)
    FOR a[i] = b[i] + 1;
}

// CHECK-LABEL: @sum(
// CHECK: add <4 x i32>
// CHECK: @llvm.vector.reduce.add.v4i32
int sum(int *a, long n) { int sum = 0; FOR sum += a[i]; return sum; }

// CHECK-LABEL: @ordered_sum(
// CHECK-NOT: x float>
float ordered_sum(float *a, long n) {
    float sum = 0;
#pragma clang loop vectorize(enable)
    FOR sum += a[i];
    return sum;
}

// CHECK-LABEL: @free_sum(
// CHECK: @llvm.vector.reduce.fadd.v4f32
float free_sum(float *a, long n) {
#pragma clang fp reassociate(on)
    float sum = 0;
    FOR sum += a[i];
    return sum;
}

// CHECK-LABEL: @average(
// CHECK: lshr <16 x i16>
// CHECK: store <16 x i8>
// CHECK: store <4 x i8>
void average(unsigned char *restrict a, unsigned char *b, long n) { FOR a[i] = (a[i] + b[i]) >> 1; }

// CHECK-LABEL: @pairs(
// CHECK: load <8 x float>
// CHECK: <i32 0, i32 2, i32 4, i32 6>
// CHECK: <i32 1, i32 3, i32 5, i32 7>
void pairs(float *restrict a, float *b, long n) { FOR a[i] = b[2 * i] * b[2 * i + 1]; }

// CHECK-LABEL: @unit_stride(
// CHECK: load <4 x i32>
void unit_stride(int *restrict a, int *b, long n, long stride) { FOR a[i] += b[i * stride]; }

// CHECK-LABEL: @branches_cost_too_much(
// CHECK-NOT: x i32>
void branches_cost_too_much(int *restrict a, int *b, long n) { FOR if (b[i]) a[i] = 1; }

// CHECK-LABEL: @masks(
// CHECK: @llvm.masked.store.v8i32
__attribute__((target("avx2"))) void masks(int *restrict a, int *b, long n) { FOR if (b[i]) a[i] = b[i] + 1; }

// CHECK-LABEL: @chosen_width(
// CHECK: store <16 x i32>
// CHECK-NOT: store <
void chosen_width(int *a, long n) {
#pragma clang loop vectorize_width(16) interleave_count(1)
    FOR a[i]++;
}

// CHECK-LABEL: @forbidden(
// CHECK-NOT: x i32>
void forbidden(int *a, long n) {
#pragma clang loop vectorize(disable)
    FOR a[i]++;
}

// CHECK-LABEL: @split(
// CHECK: store i32
// CHECK: store <4 x i32>
void split(int *restrict a, int *restrict b, long n) {
#pragma clang loop distribute(enable)
    FOR a[i + 1] = a[i] * 3, b[i] += a[i];
}

// CHECK-LABEL: @not_split(
// CHECK-NOT: x i32>
void not_split(int *restrict a, int *restrict b, long n) { FOR a[i + 1] = a[i] * 3, b[i] += a[i]; }
// CHECK: ret void
