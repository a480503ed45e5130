// Calls in the C convention, to and from the code of another compiler.
// OUT: 262125
// OUT: 262125
#define OWN(name) ours_##name
#define OTHER(name) theirs_##name
#include "inputs/signatures.h"

void theirs_call_all(void);

int main(void) {
  ours_call_all();
  theirs_call_all();
}
