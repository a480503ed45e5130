// OUT: 6400 checks, 0 wrong
#include "inputs/lanes.h"
