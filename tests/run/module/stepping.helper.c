#include "../frames/unwinding.helper.c"
