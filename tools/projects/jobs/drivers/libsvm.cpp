// Trains a classifier with the default radial kernel, and predicts new samples.
#include "common.h"
#include "svm.h"

int main() {
  enum { SAMPLES = 3000, FEATURES = 30 };
  static svm_node nodes[2 * SAMPLES][FEATURES + 1], *rows[SAMPLES];
  static double labels[2 * SAMPLES];
  for (int i = 0; i < 2 * SAMPLES; i++) {
    labels[i] = i % 3;
    for (int f = 0; f < FEATURES; f++) nodes[i][f] = {f + 1, centred() + 0.4 * (f % 3 == i % 3)};
    nodes[i][FEATURES].index = -1;
    if (i < SAMPLES) rows[i] = nodes[i];
  }
  svm_problem problem = {SAMPLES, labels, rows};
  svm_parameter settings = {};
  settings.svm_type = C_SVC, settings.kernel_type = RBF, settings.gamma = 1.0 / FEATURES;
  settings.cache_size = 100, settings.eps = 1e-3, settings.C = 1, settings.shrinking = 1;
  svm_set_print_string_function([](const char *) {});
  svm_model *model = svm_train(&problem, &settings);
  int right = 0;
  for (int i = SAMPLES; i < 2 * SAMPLES; i++) {
    double margins[3];
    right += svm_predict_values(model, nodes[i], margins) == labels[i];
    hash(margins, sizeof margins);
  }
  CHECK(right > SAMPLES * 0.7);
  return print_hash();
}
