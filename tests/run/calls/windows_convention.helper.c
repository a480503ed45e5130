#define CONVENTION __attribute__((ms_abi))
#define LIST __builtin_ms_va_list
#define START __builtin_ms_va_start
#define OWN(name) theirs_##name
#define OTHER(name) ours_##name
#include "inputs/signatures.h"
