// A little of everything that a flag of the back end may act on.
extern "C" int printf(const char *, ...);
extern int outside;
int zero, one = 1;
thread_local int own;
static __thread int local __attribute__((tls_model("initial-exec")));
int (*hook)(int *);

struct Guard {
    Guard();
    ~Guard();
} guard;

double mix(const double *values, int count, float scale) {
    double sum = 0;
    for (int index = 0; index < count; index++) sum += __builtin_exp2f(values[index] / scale) * values[index];
    return sum;
}

int choose(int which) {
    Guard inner;
    int buffer[2000];
    switch (which) {
    case 0: return hook(buffer);
    case 1: return printf("%d", outside);
    case 2: return own++;
    case 3: return local++;
    case 4: __builtin_trap();
    default: return __atomic_fetch_add(&zero, one, __ATOMIC_SEQ_CST);
    }
}

int forward(int *pointer) { return hook(pointer); }
