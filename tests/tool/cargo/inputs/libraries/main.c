#include <stdio.h>

unsigned triangle(unsigned rows);

int main(void) { printf("triangle %u\n", triangle(10)); }
