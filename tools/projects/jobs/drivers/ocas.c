// Trains a linear support vector machine on dense, noisy examples, as the package's svmocas does after reading its file.
#include "common.h"
#include "ocas_helper.h"
#include "features_double.h"

int main(void) {
  enum { PLANES = 2000 };
  nData = 22000, nDim = 200, X0 = 1;
  data_X = mxCreateDoubleMatrix(nDim, nData, mxREAL), data_y = NEW(double, nData);
  double *truth = NEW(double, nDim), *x = mxGetPr(data_X);
  for (int j = 0; j < nDim; j++) truth[j] = centred();
  for (int i = 0; i < nData; i++, x += nDim) {
    double score = 2 * centred();
    for (int j = 0; j < nDim; j++) x[j] = centred(), score += truth[j] * x[j];
    data_y[i] = score > 0 ? 1 : -1;
    for (int j = 0; j < nDim; j++) x[j] *= data_y[i]; // The solver wants examples times labels.
  }
  W = NEW(double, nDim), oldW = NEW(double, nDim), new_a = NEW(double, nDim);
  A0 = NEW(double, PLANES), full_A = NEW(double, PLANES * nDim);
  ocas_return_value_T result = svm_ocas_solver(1, nData, 0.01, 0, 0, INFINITY, PLANES, 1, full_compute_W, update_W, full_add_new_cut,
                                               full_compute_output, qsort_data, ocas_print_null, NULL);
  CHECK(result.exitflag == 1 && result.trn_err < nData / 5);
  hash(W, nDim * sizeof *W), hash(&W0, sizeof W0);
  return print_hash();
}
