// Loops for judging the schedulers with llvm-mca.

void scale(float *restrict out, const float *restrict a, const float *restrict b, long n) {
  for (long i = 0; i < n; i += 4) {
    float w = a[i] * b[i] + 1, x = a[i + 1] * b[i + 1] + 2, y = a[i + 2] * b[i + 2] + 3, z = a[i + 3] * b[i + 3] + 4;
    out[i] = w, out[i + 1] = x, out[i + 2] = y, out[i + 3] = z;
  }
}

double polynomials(const double *x, long n) {
  double sum = 0;
  for (long i = 0; i < n; i += 2) {
    double a = x[i], p = ((a * 1.5 + 2.5) * a + 3.5) * a + 4.5;
    double b = x[i + 1], q = ((b * 1.5 + 2.5) * b + 3.5) * b + 4.5;
    sum += p * q;
  }
  return sum;
}

unsigned checksum(const unsigned char *bytes, const unsigned *table, long n) {
  unsigned sum = 0;
  for (long i = 0; i < n; i += 4)
    sum ^= table[bytes[i]] + table[bytes[i + 1] + 256] * table[bytes[i + 2] + 512] + table[bytes[i + 3] + 768];
  return sum;
}

double total(const double *x, long n) {
#pragma clang fp reassociate(on)
  double sum = 0;
  for (long i = 0; i < n; i += 4)
    sum = sum + x[i] + x[i + 1] + x[i + 2] + x[i + 3];
  return sum;
}
