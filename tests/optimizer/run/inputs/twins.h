// Compiles each kernel twice, once with `optnone`, and compares what the two return and leave in memory: for many
// lengths, and with arrays that are apart and that overlap in many ways.
int printf(const char *, ...), memcmp(const void *, const void *, unsigned long);
void *memcpy(void *, const void *, unsigned long);

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;

enum { ROOM = 400, ALL = 3 * ROOM, KINDS = 100 };
typedef u64 (*Kernel)(void *, void *, void *, int);
static struct { const char *name; Kernel ours, theirs; void (*fill)(void *); int size; } kernels[KINDS];
static int kernel_count;
static u32 seed;

__attribute__((optnone, noinline)) static int next_number(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 16) % 256 - 100;
}

#define FILLER(T) \
    __attribute__((optnone, noinline)) static void fill_##T(void *all) { \
        for (int i = 0; i < ALL; i++) ((T *)all)[i] = next_number(); \
    }
FILLER(u8) FILLER(u16) FILLER(short) FILLER(u32) FILLER(int) FILLER(u64) FILLER(float) FILLER(double)

#define TWIN(attributes, T, name, ...) \
    __attribute__(attributes) u64 name(void *first, void *second, void *third, int n) { \
        T *a = first, *b = second, *c = third; \
        __VA_ARGS__; \
        return 0; \
    }
#define KERNEL(T, name, ...) \
    TWIN((noinline), T, name, __VA_ARGS__) \
    TWIN((optnone, noinline), T, name##_twin, __VA_ARGS__) \
    __attribute__((constructor, optnone)) static void list_##name(void) { \
        kernels[kernel_count++] = (__typeof__(*kernels)){#name, name, name##_twin, fill_##T, sizeof(T)}; \
    }

__attribute__((optnone, noinline)) static int compare_twins(const int *lengths, int length_count) {
    static const int distances[] = {ROOM, 0, 1, -1, 2, 3, -3, 4, -4, 7, 8, -8, 15, 16, 17, -17, 31, 32, 63};
    static u64 start[ALL], ours[ALL], theirs[ALL];
    int failures = 0;
    for (int k = 0; k < kernel_count; k++) {
        int size = kernels[k].size, is_wrong = 0;
        kernels[k].fill(start);
        for (int d = 0; d < sizeof distances / sizeof *distances && !is_wrong; d++)
            for (int l = 0; l < length_count && !is_wrong; l++) {
                long a = 40 * size, b = a + distances[d] * size, c = d % 3 == 2 ? a + 5 * size : a + 2 * ROOM * size;
                char *x = memcpy(ours, start, ALL * size), *y = memcpy(theirs, start, ALL * size);
                u64 result = kernels[k].ours(x + a, x + b, x + c, lengths[l]);
                is_wrong = result != kernels[k].theirs(y + a, y + b, y + c, lengths[l]) || memcmp(x, y, ALL * size);
                if (is_wrong) printf("%s is wrong for length %d, distance %d\n", kernels[k].name, lengths[l], distances[d]);
            }
        failures += is_wrong;
    }
    printf("%d kernels, %d wrong\n", kernel_count, failures);
    return 0;
}
