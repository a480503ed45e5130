#define MODEL(name) __attribute__((tls_model(name)))

__thread int general MODEL("global-dynamic") = 3;
static __thread long local[2] MODEL("local-dynamic") = {0, 40};
__thread int initial MODEL("initial-exec") = 499;

// The argument stays in a register while the variables are looked up.
double step(double kept) {
    general++, local[general & 1]++, initial++;
    return kept + general + local[general & 1] + initial;
}
