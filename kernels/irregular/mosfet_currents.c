// The drain current and conductances of each transistor of a circuit, which is cut off, linear or saturated, with a table of models.
#include "case.h"
#include <math.h>

struct model { double vt0, gamma, phi, kp, lambda, theta; };
struct bias { double vd, vg, vs, aspect; };
struct stamp { double ids, gm, gds; };

KERNEL void load_mosfets(int n, const int *kind, const struct model *models, const struct bias *bias, struct stamp *out) {
  for (int i = 0; i < n; i++) {
    const struct model *m = &models[kind[i]];
    double source = bias[i].vs, vds = bias[i].vd - source, sign = 1;
    if (vds < 0) {
      source = bias[i].vd;
      vds = -vds;
      sign = -1;
    }
    double vth = m->vt0 + m->gamma * (sqrt(m->phi + fabs(source)) - sqrt(m->phi));
    double over = bias[i].vg - source - vth;
    if (over <= 0) {
      out[i] = (struct stamp){0, 0, 1e-12};
      continue;
    }
    double mobility = 1 / (1 + m->theta * over), beta = m->kp * bias[i].aspect * mobility, early = 1 + m->lambda * vds;
    double ids, gm, gds;
    if (vds < over) {
      ids = beta * vds * (over - 0.5 * vds) * early;
      gm = beta * vds * early;
      gds = beta * ((over - vds) * early + m->lambda * vds * (over - 0.5 * vds));
    } else {
      ids = 0.5 * beta * over * over * early;
      gm = beta * over * early;
      gds = 0.5 * beta * over * over * m->lambda;
    }
    out[i] = (struct stamp){sign * ids, gm - ids * m->theta * mobility, gds + 1e-12};
  }
}

int main(void) {
  long rounds = case_size(60), n = case_size(50000);
  int *kind = case_i32(n);
  struct model *models = (struct model *)case_f64(6 * 8);
  struct bias *bias = (struct bias *)case_f64(4 * n);
  struct stamp *out = (struct stamp *)case_f64(3 * n);
  for (int k = 0; k < 8; k++) {
    struct model m = models[k];
    models[k] = (struct model){0.4 * m.vt0, 0.4 * m.gamma, 0.7 * m.phi, 0.2 * m.kp, 0.05 * m.lambda, 0.1 * m.theta};
  }
  for (long i = 0; i < n; i++) {
    kind[i] %= 8;
    bias[i].vg *= 1.8;
  }
  TIMED(for (long round = 0; round < rounds; round++) load_mosfets(n, kind, models, bias, out));
}
