// A layer of neurons, each with its own run of weights and its own inputs behind pointers.
#include "case.h"
#include <stdlib.h>

typedef struct {
  int count;
  const float *weights, *inputs;
} Neuron;

KERNEL void layer(int n, const Neuron *neurons, float *out) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < neurons[i].count; k++) sum += neurons[i].weights[k] * neurons[i].inputs[k];
    out[i] = sum > 0 ? sum : 0.01f * sum;
  }
}

int main(void) {
  long rounds = case_size(300), n = case_size(200), m = case_size(500);
  float *weights = case_f32(n * m), *inputs = case_f32(m), *out = case_f32(n);
  Neuron *neurons = malloc(n * sizeof *neurons);
  for (long i = 0; i < n; i++) neurons[i] = (Neuron){m - i % 3 % m, weights + i * m, inputs};
  TIMED(for (long round = 0; round < rounds; round++) layer(n, neurons, out));
}
