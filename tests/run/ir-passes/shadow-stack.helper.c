#include <stdio.h>

struct FrameMap { int roots, metadata_count; const char *metadata[]; };
struct StackEntry { struct StackEntry *next; const struct FrameMap *map; long roots[]; };
extern struct StackEntry *llvm_gc_root_chain;

void returns(void), catches(void), catches_without_collector(void), jumps(void);

void collect(void) {
  for (struct StackEntry *entry = llvm_gc_root_chain; entry; entry = entry->next) {
    printf("[ ");
    for (int root = 0; root < entry->map->roots; root++) {
      printf("%ld", entry->roots[root]);
      if (root < entry->map->metadata_count) printf(":%c", *entry->map->metadata[root]);
      printf(" ");
      entry->roots[root] += entry->roots[root] != 0;
    }
    printf("] ");
  }
  puts(llvm_gc_root_chain ? "" : "empty");
}

int main(void) {
  returns(), collect();
  catches(), collect();
  catches_without_collector(), collect();
  jumps(), collect();
}
