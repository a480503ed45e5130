#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static double (*step)(double);

static void *print_step(void *unused) {
    printf("%g\n", step(0.5));
    return unused;
}

int main(void) {
    pthread_t thread;
    step = dlsym(dlopen("./library.so", RTLD_NOW), "step");
    print_step(0);
    pthread_create(&thread, 0, print_step, 0);
    pthread_join(thread, 0);
    print_step(0);
}
