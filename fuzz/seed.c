// A seed with many kinds of debug information.
enum colour { red, green };
typedef struct { int bits : 3; union { float real; char text[4]; }; } item;
static item last;

static inline int twice(int number) { return 2 * number; }

int sum(item *items, enum colour count) {
    int total = 0;
    while (count--)
        total += twice(items[count].bits);
    last = *items;
    return total;
}
