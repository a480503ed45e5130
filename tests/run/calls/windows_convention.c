// Calls in the Windows convention, to and from the code of another compiler.
// TARGET: x86_64
// OUT: 262125
// OUT: 262125
#define CONVENTION __attribute__((ms_abi))
#define LIST __builtin_ms_va_list
#define START __builtin_ms_va_start
#define OWN(name) ours_##name
#define OTHER(name) theirs_##name
#include "inputs/signatures.h"

void theirs_call_all(void);

int main(void) {
  ours_call_all();
  theirs_call_all();
}
