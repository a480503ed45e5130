// PASSES: function(sroa,simplifycfg<switch-to-lookup;forward-switch-cond;switch-range-to-icmp;sink-common-insts>)
// PASSES: function(sroa,tailcallelim,jump-threading,correlated-propagation,constraint-elimination,adce),ipsccp
#include <stdio.h>

#define CASE __attribute__((noinline)) int

CASE table_with_holes(int x) {
  switch (x) {
  case -2: return 70;
  case -1: return 11;
  case 1: return 900;
  case 3: return -4;
  default: return x * x;
  }
}

CASE packed(int x) {
  signed char r = 9;
  switch ((unsigned char)x) {
  case 2: r = -1; break;
  case 3: r = 5; break;
  case 6: r = 100; break;
  }
  return r;
}

CASE whole_type(int x) {
  switch (x & 3) {
  case 0: return 2;
  case 1: return 7;
  case 2: return 12;
  case 3: return 17;
  }
  return -1;
}

CASE spaced(int x) {
  switch (x * 2) {
  case -16: return x + 1;
  case -8: return x * 3;
  case 0: return x - 9;
  case 8: return x ^ 5;
  case 16: return x << 2;
  }
  return 0;
}

CASE names(int x) {
  const char *name = "none";
  switch (x) {
  case 0: name = "zero"; break;
  case 1: name = "first"; break;
  case 2: name = "second"; break;
  }
  return name[0] + name[3];
}

CASE chain(int x) { return x == 1 || x == -3 || x * x == 49 || x == 4 ? x + 20 : x; }

CASE repeated_test(int x) {
  int y = 0;
  if (x > 2) y = x / 3;
  if (x > 0) y += x % 4;
  return y ? y : x / 2;
}

CASE accumulated(int x) { return x <= 0 ? 3 : x & 1 ? accumulated(x - 1) : x * accumulated(x - 2); }

static int deepest(int x, int *outer) {
  int own = x + *outer;
  return x <= 0 ? own + *outer : deepest(x - 1, &own);
}

CASE frames(int x) { return deepest(x, &x); }

CASE wrapping_counter(int x) {
  int below = 0;
  for (unsigned char i = x; i != 5; i++) below += i < 5;
  return below;
}

int main(void) {
  int (*cases[])(int) = {table_with_holes, packed,        whole_type,  spaced, names,
                         chain,            repeated_test, accumulated, frames, wrapping_counter};
  for (unsigned index = 0; index < sizeof cases / sizeof *cases; index++)
    for (int x = -8; x <= 8; x++) printf("%d%c", cases[index](x), x < 8 ? ' ' : '\n');
}
// OUT: 64 49 36 25 16 9 70 11 0 900 4 -4 16 25 36 49 64
// OUT: 9 9 9 9 9 9 9 9 9 9 -1 5 9 9 100 9 9
// OUT: 2 7 12 17 2 7 12 17 2 7 12 17 2 7 12 17 2
// OUT: -7 0 0 0 -12 0 0 0 -9 0 0 0 1 0 0 0 32
// OUT: 211 211 211 211 211 211 211 211 233 217 226 211 211 211 211 211 211
// OUT: -8 13 -6 -5 -4 17 -2 -1 0 21 2 3 24 5 6 27 8
// OUT: -4 -3 -3 -2 -2 -1 -1 0 0 1 2 4 1 2 4 5 2
// OUT: 3 3 3 3 3 3 3 3 3 3 6 6 24 24 144 144 1152
// OUT: -24 -21 -18 -15 -12 -9 -6 -3 0 4 10 18 28 40 54 70 88
// OUT: 5 5 5 5 5 5 5 5 5 4 3 2 1 0 5 5 5
