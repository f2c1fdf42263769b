// Minimizes Rosenbrock's function in a box, with gradients by SLSQP and without them by BOBYQA.
#include "common.h"

#include "bobyqa.h"
#include "slsqp.h"

enum { MOST = 120 };

static double rosenbrock(unsigned n, const double *x, double *gradient, void *data) {
  double sum = 0;
  if (gradient) memset(gradient, 0, n * sizeof *gradient);
  for (unsigned i = 0; i + 1 < n; i++) {
    double bend = x[i + 1] - x[i] * x[i];
    sum += 100 * bend * bend + (1 - x[i]) * (1 - x[i]);
    if (gradient) gradient[i] += -400 * bend * x[i] - 2 * (1 - x[i]), gradient[i + 1] += 200 * bend;
  }
  return sum;
}

int main(void) {
  for (int has_gradient = 0; has_gradient < 2; has_gradient++) {
    int n = has_gradient ? MOST : 40, evaluations = 0, forced = 0;
    double x[MOST], low[MOST], high[MOST], step[MOST], tolerance[MOST] = {0}, least;
    for (int i = 0; i < n; i++) x[i] = centred(), low[i] = -2, high[i] = 2, step[i] = 0.5;
    double start = rosenbrock(n, x, 0, 0);
    nlopt_stopping stop = {.n = n, .minf_max = -HUGE_VAL, .xtol_rel = 1e-8, .xtol_abs = tolerance, .nevals_p = &evaluations,
                           .maxeval = has_gradient ? 250 : 2500, .force_stop = &forced};
    CHECK((has_gradient ? nlopt_slsqp(n, rosenbrock, 0, 0, 0, 0, 0, low, high, x, &least, &stop)
                        : bobyqa(n, 2 * n + 1, x, low, high, step, &stop, &least, rosenbrock, 0)) > 0);
    CHECK(least < start / 10);
    hash(x, n * sizeof *x);
  }
  return print_hash();
}
