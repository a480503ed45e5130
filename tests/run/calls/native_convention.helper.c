#define OWN(name) theirs_##name
#define OTHER(name) ours_##name
#include "inputs/signatures.h"
