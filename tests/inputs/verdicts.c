// Each nest gets one remark, which says what was done or why nothing was.

void unknown(double *);

// CHECK-DAG: verdicts.c:[[#@LINE+2]]:{{.*}} optimized: a packed {{[0-9]+ x [0-9]+}} kernel
void product(int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// A call costs only the loop around it.
// CHECK-DAG: verdicts.c:[[#@LINE+3]]:{{.*}} left alone: it calls 'unknown', {{.*}} (line [[#@LINE+4]])
// CHECK-DAG: verdicts.c:[[#@LINE+4]]:{{.*}} optimized: {{.*}}interchange
void call(int steps, int n, double *a) {
  for (int t = 0; t < steps; t++) {
    unknown(a);
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        a[i * n + j] *= 2;
  }
}

// CHECK-DAG: verdicts.c:[[#@LINE+2]]:{{.*}} left alone: the end of a loop is no affine function {{.*}} (line [[#@LINE+3]])
void sparse(int n, const int *starts, double *restrict y, const double *values) {
  for (int i = 0; i < n; i++)
    for (int k = starts[i]; k < starts[i + 1]; k++)
      y[k] += values[i];
}

// CHECK-DAG: verdicts.c:[[#@LINE+2]]:{{.*}} left alone: it has a volatile or atomic access
void port(int n, volatile int *p) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      *p = j;
}

// CHECK-DAG: verdicts.c:[[#@LINE+2]]:{{.*}} left alone: no other order of its loops is clearly faster
void good(int n, float *restrict a, const float *restrict b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += b[i * n + j];
}

// CHECK-DAG: verdicts.c:[[#@LINE+2]]:{{.*}} left alone: it is a single loop
void single(int n, float *a) {
  for (int i = 0; i < n; i++)
    a[i] = -a[i];
}
