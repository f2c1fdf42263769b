// The pressure loss in each open pipe of a network, with a laminar, transitional or turbulent law and a viscosity from a table.
#include "case.h"

#include <algorithm>
#include <cmath>
#include <vector>

struct Pipe { double flow, diameter, length, temperature; bool open; };

static double blasius(double reynolds) { return 0.3164 / std::sqrt(std::sqrt(reynolds)); }

KERNEL void losses(const std::vector<Pipe> &pipes, const std::vector<double> &viscosity, std::vector<double> &loss) {
  for (std::size_t i = 0; i < pipes.size(); i++) {
    const Pipe &p = pipes[i];
    if (!p.open) continue;
    double position = p.temperature / 5;
    int row = std::clamp(int(position), 0, int(viscosity.size()) - 2);
    double nu = viscosity[row] + (position - row) * (viscosity[row + 1] - viscosity[row]);
    double speed = p.flow / (0.25 * M_PI * p.diameter * p.diameter);
    double reynolds = std::abs(speed) * p.diameter / nu, friction;
    if (reynolds < 1) {
      friction = 64;
    } else if (reynolds < 2000) {
      friction = 64 / reynolds;
    } else if (reynolds < 4000) {
      double t = (reynolds - 2000) / 2000, blend = t * t * (3 - 2 * t);
      friction = (1 - blend) * 64 / reynolds + blend * blasius(reynolds);
    } else {
      friction = blasius(reynolds);
    }
    loss[i] = friction * p.length / p.diameter * 500 * speed * std::abs(speed);
  }
}

int main() {
  long rounds = case_size(25), n = case_size(40000);
  double *flow = case_f64(n), *diameter = case_f64(n), *length = case_f64(n), *temperature = case_f64(n), *out = case_f64(n);
  uint8_t *valve = case_u8(n);
  std::vector<Pipe> pipes;
  for (long i = 0; i < n; i++)
    pipes.push_back({4e-4 * (flow[i] - 1), 0.05 * diameter[i], 30 * length[i], 90 * (temperature[i] - 0.5), valve[i] >= 10});
  std::vector<double> viscosity, loss(n);
  for (int t = 0; t <= 100; t += 5) viscosity.push_back(1.79e-6 / (1 + 0.0337 * t + 0.00022 * t * t));
  TIMED(for (long round = 0; round < rounds; round++) losses(pipes, viscosity, loss));
  std::copy(loss.begin(), loss.end(), out);
}
