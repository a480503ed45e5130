#include "inputs/print.h"
