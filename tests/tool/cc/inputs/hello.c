int printf(const char *, ...);

int zero;

int sum(const int *numbers, int count) {
    int total = 0;
    for (int index = 0; index < count; index++) total += numbers[index] * (index + 1);
    return total;
}

int main(void) {
    int numbers[] = {4, 7, 8};
    printf("hello %d\n", sum(numbers, 3));
    return zero;
}
