// Every variable has one value throughout, so a debugger must show that or nothing, at any instruction.

volatile long sink;
long cells[4] = {2, 3, 5, 7};

__attribute__((noinline)) long mix(long *p, long seed) {
  long a = p[0];
  long b = a * seed;
  long c = b * b + 1;
  long d = p[1];
  long e = d * c;
  long f = p[2];
  long g = f * f;
  long h = p[3];
  long i = h * g + 4;
  sink = e;
  return (c ^ e) + (g ^ i);
}

int main(void) { return mix(cells, cells[3] + 4) == 0; }
