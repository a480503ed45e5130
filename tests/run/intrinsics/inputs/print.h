#include <stdio.h>

typedef int lanes __attribute__((vector_size(16)));

void print(lanes value) { printf("%d %d %d %d\n", value[0], value[1], value[2], value[3]); }
void print_number(long value) { printf("%ld\n", value); }
