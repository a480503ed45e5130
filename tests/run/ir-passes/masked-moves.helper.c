#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

typedef void Swap(char *edge, char *other, unsigned char mask);
Swap swap_words, swap_floats, swap_doubles, swap_longs, swap_words_avx;

static int wrong_lanes(Swap *swap, char *end, int lanes, int size) {
  int wrong = 0;
  for (int present = 0; present <= lanes; present++)
    for (int mask = 0; mask < 1 << present; mask++) {
      char other[32], *edge = end - present * size;
      memset(end - 32, 1, 32), memset(other, 2, 32);
      swap(edge, other, mask);
      for (int byte = 0; byte < lanes * size; byte++) {
        int is_chosen = mask >> byte / size & 1;
        wrong += other[byte] != 2 - is_chosen || (edge + byte < end && edge[byte] != 1 + is_chosen);
      }
    }
  return wrong;
}

int main(void) {
  char *end = (char *)mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 4096;
  mprotect(end, 4096, PROT_NONE);
  printf("%d wrong lanes\n", wrong_lanes(swap_words, end, 8, 4) + wrong_lanes(swap_floats, end, 4, 4) +
                                 wrong_lanes(swap_doubles, end, 4, 8) + wrong_lanes(swap_longs, end, 2, 8) +
                                 wrong_lanes(swap_words_avx, end, 8, 4));
}
