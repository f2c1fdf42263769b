// Integrates a stiff reaction-diffusion system (the Brusselator in two dimensions) with CVODE: BDF and a banded direct solver.
#include "common.h"
#include "cvode/cvode.h"
#include "nvector/nvector_serial.h"
#include "sunlinsol/sunlinsol_band.h"
#include "sunmatrix/sunmatrix_band.h"

enum { SIDE = 40, ROW = 2 * SIDE, UNKNOWNS = ROW * SIDE };

static int rates(double time, N_Vector state, N_Vector change, void *unused) {
  double *c = N_VGetArrayPointer(state), *rate = N_VGetArrayPointer(change), diffusion = 0.02 * SIDE * SIDE;
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++) {
      int i = y * ROW + 2 * x, west = x ? -2 : 2, east = x < SIDE - 1 ? 2 : -2, south = y ? -ROW : ROW, north = y < SIDE - 1 ? ROW : -ROW;
      double reaction = c[i] * c[i] * c[i + 1] - 3.4 * c[i];
      rate[i] = 1 - c[i] + reaction, rate[i + 1] = -reaction;
      for (int k = i; k < i + 2; k++) rate[k] += diffusion * (c[k + west] + c[k + east] + c[k + south] + c[k + north] - 4 * c[k]);
    }
  return 0;
}

int main(void) {
  SUNContext context;
  CHECK(!SUNContext_Create(NULL, &context));
  N_Vector state = N_VNew_Serial(UNKNOWNS, context);
  double *c = N_VGetArrayPointer(state), time;
  for (int i = 0; i < UNKNOWNS; i += 2) c[i] = 0.5 + (double)(i / ROW) / SIDE, c[i + 1] = 1 + 5.0 * (i % ROW) / ROW;
  void *solver = CVodeCreate(CV_BDF, context);
  SUNMatrix band = SUNBandMatrix(UNKNOWNS, ROW, ROW, context);
  CHECK(!CVodeInit(solver, rates, 0, state) && !CVodeSStolerances(solver, 1e-6, 1e-8));
  CHECK(!CVodeSetLinearSolver(solver, SUNLinSol_Band(state, band, context), band));
  for (int second = 1; second <= 10; second++) {
    CHECK(!CVode(solver, second, state, &time, CV_NORMAL));
    hash(c, UNKNOWNS * sizeof *c);
  }
  return print_hash();
}
