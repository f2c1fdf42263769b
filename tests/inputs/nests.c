// One small nest for each thing that a flag can change.
double sqrt(double);
void abort(void), unknown(void), other(void);

void product(long n, double *c, const double *a, const double *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      c[i * n + j] = 0;
      for (long k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

void tensor(long n, double c[][40], double a[][40][40], double b[][40][40]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < 40; j++)
      for (long k = 0; k < 40; k++)
        for (long l = 0; l < 40; l++)
          c[i][j] += a[i][k][l] * b[k][l][j];
}

void columns(long n, double *a) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      a[i * n + j] *= 2;
}

void transpose(long n, double *to, const double *from) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      to[i * n + j] = from[j * n + i];
}

void stencil(long steps, long n, double *a, double *b) {
  for (long t = 0; t < steps; t++) {
    for (long i = 1; i < n - 1; i++)
      b[i] = a[i - 1] + a[i] + a[i + 1];
    for (long i = 1; i < n - 1; i++)
      a[i] = b[i - 1] + b[i] + b[i + 1];
  }
}

void unrelated(long n, double *restrict a, double *restrict b) {
  for (long i = 0; i < n; i++)
    a[i] *= 2;
  for (long i = 0; i < n; i++)
    b[i] *= 3;
}

void together(long n, double *restrict a, double *restrict b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      a[i * n + j] += 1;
      b[i * n + j] *= 2;
    }
}

void normalize(long n, double *restrict a) {
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long j = 0; j < n; j++)
      sum += a[i * n + j];
    for (long j = 0; j < n; j++)
      a[i * n + j] *= sum;
  }
}

void overwritten(long n, double *a) {
  for (long i = 0; i < n; i++)
    a[i] = 1;
  for (long i = 0; i < n; i++)
    a[i] = 2;
}

void scratch(long n, double *restrict a, double *restrict row) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++)
      row[j] = a[i * n + j];
    for (long j = 0; j < n; j++)
      a[i * n + j] = row[n - 1 - j];
  }
}

void multiplied(long n, unsigned *restrict all, const unsigned *restrict a) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      all[0] *= a[i * n + j];
}

void gather(long n, double *restrict a, const double *restrict b, const int *restrict index) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      a[i * n + j] = b[index[j]];
}

void masked(long n, double *restrict a, const double *restrict mask) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      if (mask[i] > 0)
        a[i * n + j] = 0;
}

void skipping(long n, double *restrict a, const double *restrict mask) {
  for (long j = 0; j < n; j++)
    if (a[j] > 0)
      for (long i = 1; i < n; i++)
        a[i * n + j] = mask[i];
}

void roots(long n, double *a) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      a[i * n + j] = sqrt(a[i * n + j]);
}

void checked(unsigned long n, unsigned long length, double *a) {
  for (unsigned long j = 0; j < n; j++)
    for (unsigned long i = 0; i < n; i++) {
      if (i * n + j >= length)
        abort();
      a[i * n + j] *= 2;
    }
}

struct Matrix {
  long n;
  double *data;
};
void fields(struct Matrix *m) {
  for (long j = 0; j < m->n; j++)
    for (long i = 0; i < m->n; i++)
      m->data[i * m->n + j] *= 2;
}

void narrow(unsigned n, unsigned pitch, double *a) {
  for (unsigned j = 0; j < n; j++)
    for (unsigned i = 0; i < n; i++)
      a[i * pitch + j] *= 2;
}

struct __attribute__((packed)) Packed {
  double value;
};
void unaligned(long n, struct Packed *a) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      a[i * n + j].value *= 2;
}

void calls(long n) {
  for (long i = 0; i < n; i++) {
    unknown();
    other();
  }
}

static void twice(double *x) { *x *= 2; }
void helped(long n, double *a) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      twice(&a[i * n + j]);
}

void emptied(long n, double *a, double *flag) {
  for (long i = 0; i < n; i++)
    a[i] = 1;
  if (n < 0)
    *flag = 2;
  for (long i = 0; i < n; i++)
    a[i] += 3;
}

void rounds(long n, double *a) {
  for (long t = 0; t < n; t++) {
    unknown();
    for (long i = 0; i < t; i++)
      a[i] *= 2;
  }
}

void irreducible(long n, double *a) {
  long i = 0;
  if (n & 1)
    goto second;
  while (i < n) {
    unknown();
  second:
    a[i++] *= 2;
    other();
  }
}

void waves(long n, float *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i * n + j] = __builtin_elementwise_sin(a[i * n + j]);
}

long straight(long n) { return n + 1; }

float tanhf(float);
void exponentials(long n, float *a) {
  for (long i = 0; i < n; i++)
    a[i] = tanhf(a[i]);
}
