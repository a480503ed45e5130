// PASSES: sroa,instcombine,simplifycfg,loop-rotate,licm,indvars,loop-distribute<all>,loop-vectorize,vector-combine
// OUT: 70 kernels, 0 wrong
#include "inputs/twins.h"

#define FOR for (int i = 0; i < n; i++)
#define FORCED _Pragma("clang loop vectorize_width(4) interleave_count(2)")
#define SPLIT _Pragma("clang loop distribute(enable)")
#define REORDER _Pragma("clang fp reassociate(on)")

// Plain accesses
KERNEL(u32, sum_of_two, FOR a[i] = b[i] + c[i])
KERNEL(u8, bytes, FOR a[i] = b[i] ^ c[i])
KERNEL(double, stencil, FOR a[i] = (b[i - 1] + b[i] + b[i + 1]) / 3)
KERNEL(float, in_place, FOR a[i] += 2 * b[i])
KERNEL(u32, two_stores, FOR { a[i] = b[i] + 1; b[i] = c[i] ^ 5; })
KERNEL(u32, backwards, for (int i = n - 1; i >= 0; i--) a[i] = b[i] + i)
KERNEL(u16, mirrored, FOR a[i] = b[n - i])
KERNEL(u32, by_pointers, for (u32 *end = a + n; a != end;) *a++ = *b++ + 3; return a - (u32 *)first)
KERNEL(u8, from_wider, FOR a[i] = ((u32 *)b)[i] >> 3)
KERNEL(u32, uniform_load, FOR a[i] = b[i] + *c)
KERNEL(u32, uniform_store, FORCED FOR { a[i] = b[i] + 1; *c = b[i]; })
KERNEL(u32, constant_count, for (int i = 0; i < 61; i++) a[i] += b[i])
KERNEL(u32, unsigned_index, u32 k = *c & 7; for (u32 i = 0; i < n; i++) a[i + k] = b[i + 2 * k] + 1)
KERNEL(u32, wrapping_index, u32 k = -5; a -= (u64)k * (n < 5); for (u32 i = 0; i < n; i++) if (n < 5 || i >= 5) a[k + i] = b[i])
KERNEL(u32, variable_stride, long stride = 1 + (n & 1); FOR a[i * stride] = b[i * stride] + 1)
KERNEL(u32, table, static const u32 squares[4] = {0, 1, 4, 9}; FORCED FOR a[i] = squares[b[i] & 3])
KERNEL(u32, strided, FORCED for (int i = 0; i < n / 4; i++) a[11 * i] = b[i] + 1)

// Dependences
KERNEL(u32, distance_1, FORCED FOR a[i + 1] = a[i] * b[i])
KERNEL(u32, distance_3, FORCED FOR a[i + 3] = a[i] + 1)
KERNEL(u32, distance_4, FOR a[i + 4] = a[i] + b[i])
KERNEL(u32, reads_ahead, FOR a[i] = a[i + 1] + 1)
KERNEL(u32, distance_2_backwards, FORCED for (int i = n; i > 0; i--) a[i - 2] = a[i] + 1)
KERNEL(u32, histogram, FORCED FOR a[b[i] & 7]++)
KERNEL(u8, half_overlap, FORCED FOR { u16 x; memcpy(&x, a + 2 * i, 2); x += 7; memcpy(a + 2 * i + 5, &x, 2); })

// Inductions and what leaves the loop
KERNEL(u32, counter, u32 k = *b; FOR { a[i] = k; k += n; } return k)
KERNEL(u8, narrow_counter, FOR a[i] = 3 * i)
KERNEL(u64, addresses, FORCED FOR a[i] = (u64)(b + i); FOR a[i] -= (u64)b)
KERNEL(u32, last_value, u32 last = 7; FOR a[i] = last = b[i] ^ c[i]; return last)
KERNEL(u32, early_exit, int most = *c & 63, i = 0; for (; i < n; i++) { if (i >= most) return 99; a[i] = b[i] + 1; } return i)
KERNEL(u32, differences, u32 before = 1; FOR { u32 now = b[i]; a[i] = now - before; before = now; } return before)
KERNEL(u32, two_before, u32 x = 1, y = 2; FOR { u32 now = b[i], z = x * 2; a[i] = now + y + z; x = y; y = now; } return x)

// Reductions
KERNEL(int, sum, int sum = 5; FOR sum += a[i]; return sum)
KERNEL(u32, difference, u32 sum = 5; FOR sum = sum - a[i] + b[i]; return sum)
KERNEL(u32, alternating, u32 sum = 5; FORCED FOR sum = a[i] - sum; return sum)
KERNEL(u32, product, u32 all = 3; FORCED FOR all *= a[i] | 1; return all)
KERNEL(u16, bits, u16 x = 1, y = 0, z = -1; FOR x ^= a[i], y |= b[i] & 0x111, z &= c[i] | 0x3e; return x + 3 * y + 7 * z)
KERNEL(short, extremes, short low = 9, high = -9; FOR low = a[i] < low ? a[i] : low, high = b[i] > high ? b[i] : high; return low * high)
KERNEL(u8, byte_distance, u32 sum = 0; FOR sum += __builtin_abs(a[i] - b[i]); return sum)
KERNEL(int, conditional_sum, int sum = 0; FOR if (a[i] > 3) sum += a[i]; return sum)
KERNEL(int, any, int found = 3; FOR if (a[i] > 150) found = n; return found)
KERNEL(int, prefix_sums, int sum = 0; FORCED FOR a[i] = sum += b[i] & 15; return sum)
KERNEL(u32, sum_in_memory, FOR *a += b[i])
KERNEL(float, ordered_sum, float sum = 0; FORCED FOR sum += a[i] / 7; return *(u32 *)memcpy(c, &sum, 4))
KERNEL(float, free_sum, { REORDER float sum = 1; FOR sum += a[i] * b[i]; return (long)sum; })

// Conditions
KERNEL(int, choice, FOR a[i] = b[i] > 0 ? b[i] / 3 : b[i] ^ 9)
KERNEL(int, conditional_store, FORCED FOR if (b[i] > 0) a[i] = c[i])
KERNEL(int, conditional_backwards, FORCED for (int i = n; i > 0; i--) if (b[i] & 1) a[i] = c[i])
KERNEL(int, conditional_scatter, FORCED for (int i = 0; i < n / 4; i++) if (b[i] > 0) a[11 * i] = c[9 * i])
KERNEL(int, division, FORCED FOR a[i] = b[i] % 3 ? c[i] / (b[i] % 3) : 1)
KERNEL(int, nested, FORCED FOR { int x = b[i]; if (x > 0) { if (c[i] > x) a[i] = 1; else x = c[i + 1]; } b[i] = x; })
KERNEL(int, cases, FORCED FOR switch (b[i] & 7) { case 1: case 4: a[i] = 1; break; case 2: c[i] = 2; break; case 5: break; default: b[i] = 3; })
KERNEL(int, null_unless, int *none = n > 1000 ? c : 0; FORCED FOR a[i] = b[i] > 5000 ? none[i] : 1)

// Records
KERNEL(float, pairs, FOR a[i] = b[2 * i] - b[2 * i + 1])
KERNEL(u32, even, FOR a[i] = b[2 * i] + 1)
KERNEL(u8, colours, FORCED FOR { u8 x = b[i]; a[3 * i] = x; a[3 * i + 1] = x + 1; a[3 * i + 2] = c[i]; })
KERNEL(u32, swaps, FORCED FOR { u32 x = a[2 * i]; a[2 * i] = a[2 * i + 1] + 1; a[2 * i + 1] = x; })
KERNEL(u32, between, FORCED FOR { a[2 * i] = b[2 * i] + 1; a[2 * i + 1] = b[2 * i + 1] ^ 2; })
KERNEL(u32, shifted_fields, FORCED FOR { a[2 * i + 2] = a[2 * i + 1] + 1; a[2 * i + 3] = a[2 * i] ^ 2; })
KERNEL(u32, pairs_backwards, FORCED for (int i = n; i > 0; i--) { u32 x = b[2 * i], y = b[2 * i + 1]; a[2 * i] = x + y; a[2 * i + 1] = x - i; })

// Promoted integers
KERNEL(u8, average, FOR a[i] = (b[i] + c[i] + 1) >> 1)
KERNEL(u8, blend, FOR a[i] = (b[i] * 77 + c[i] * 179) >> 8)
KERNEL(u8, clamp, FOR { int x = 2 * b[i] - c[i]; a[i] = x < 0 ? 0 : x > 255 ? 255 : x; })
KERNEL(u8, thirds, FOR a[i] = (b[i] + c[i]) / 3 + __builtin_abs(b[i] - c[i]))
KERNEL(short, high_half, FOR a[i] = (b[i] * 311 * c[i] >> 16) + (b[i] < c[i] - 3))
KERNEL(u8, signed_shift, FOR a[i] = ((signed char)b[i] - c[i]) >> 3 ^ (u32)(b[i] - c[i]) >> 28)

// Distribution
KERNEL(u32, split, SPLIT FOR { a[i + 1] = a[i] * 3 + 1; b[i] = c[i] + 2; })
KERNEL(u32, split_consumer, SPLIT FOR { a[i + 1] = a[i] * 3 + c[i]; b[i] = a[i] + 2; })
KERNEL(u32, split_backwards, SPLIT FOR { a[i] = b[i] + 1; b[i + 1] = b[i] * 3 + a[i]; })
KERNEL(u32, split_result, u32 hash = 1; SPLIT FOR { if (c[i] & 1) a[i] = b[i] + 1; hash = hash * 31 + b[i]; } return hash)

// Nothing may be read behind the last field that the loop reads.
void *mmap(void *, unsigned long, int, int, int, long);
int mprotect(void *, unsigned long, int);
static u32 *end_of_memory;
KERNEL(u32, up_to_the_end, u32 *p = end_of_memory + 1 - 2 * n, sum = 0; FORCED FOR sum += p[2 * i] + i; return sum)

int main(void) {
    enum { PAGE = 65536, READ_WRITE = 3, PRIVATE_ANONYMOUS = 0x22 };
    static const int lengths[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 41, 64, 65, 77};
    end_of_memory = (u32 *)((char *)mmap(0, 2 * PAGE, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0) + PAGE);
    mprotect(end_of_memory, PAGE, 0);
    return compare_twins(lengths, sizeof lengths / sizeof *lengths);
}
