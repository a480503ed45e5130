// Runs a function on a stack of 6 GiB, of which only the pages that it touches are ever backed.
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

void run_on_huge_stack(void (*function)(void)) {
    static ucontext_t outer, inner;
    getcontext(&inner);
    inner.uc_link = &outer;
    inner.uc_stack.ss_size = 6ul << 30;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    inner.uc_stack.ss_sp = mmap(0, inner.uc_stack.ss_size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (inner.uc_stack.ss_sp == MAP_FAILED)
        abort();
    makecontext(&inner, function, 0);
    swapcontext(&outer, &inner);
}
