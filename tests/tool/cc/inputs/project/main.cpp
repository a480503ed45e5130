// Throws through a C library, on two threads.
#include <pthread.h>
#include <stdio.h>

#include "count.h"

static void *search(void *name) {
    try {
        count(100, [](int number) {
            if (number * number > 40) throw new int(number);
        });
    } catch (int *found) {
        printf("%s found %d after %d visits\n", static_cast<char *>(name), *found, count(0, nullptr));
        delete found;
    }
    return nullptr;
}

int main() {
    char names[][8] = {"main", "thread"};
    pthread_t thread;
    search(names[0]);
    return pthread_create(&thread, nullptr, search, names[1]) || pthread_join(thread, nullptr);
}
