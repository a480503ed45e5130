#include "count.h"

static _Thread_local int visits;

int count(int limit, void (*visit)(int)) {
    int before = visits;
    for (int number = 1; number <= limit; number++) {
        visits++;
        visit(number);
    }
    return before;
}
