// OUT: 6480 checks, 0 wrong
#include "inputs/lanes.h"
