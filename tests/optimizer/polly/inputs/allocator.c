// An allocator to preload, whose blocks the C library's `free` does not know. It never reuses them.
#include <stddef.h>
#include <string.h>

static _Alignas(4096) char pool[1 << 29];
static size_t used;

void *memalign(size_t align, size_t size) {
    align = align < 16 ? 16 : align;
    size_t start = __atomic_fetch_add(&used, size + 2 * align, __ATOMIC_RELAXED);
    size_t *block = (size_t *)(pool + (start / align + 2) * align);
    block[-2] = size;
    return block;
}

void *malloc(size_t size) { return memalign(16, size); }
void *calloc(size_t count, size_t size) { return memalign(16, count * size); }
void free(void *block) {}

int posix_memalign(void **block, size_t align, size_t size) {
    *block = memalign(align, size);
    return 0;
}

void *realloc(void *old, size_t size) {
    size_t old_size = old ? ((size_t *)old)[-2] : 0;
    void *block = memalign(16, size);
    return old ? memcpy(block, old, old_size < size ? old_size : size) : block;
}
