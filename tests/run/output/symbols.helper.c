#include <stdio.h>

int weak = 20, common = 5;
extern int merged, second, __start_table[], __stop_table[];
int chosen(void), read_weak(void), read_common(void);
void *missing_address(void);

int main(void) {
  int table = 0;
  for (int *entry = __start_table; entry < __stop_table; entry++) table += *entry;
  printf("weak %d, merged %d, common %d, missing %d, alias %d, chosen %d, table %d, prefix %d\n", read_weak(), merged,
         read_common(), missing_address() != 0, second, chosen(), table, ((int *)missing_address)[-1]);
}
