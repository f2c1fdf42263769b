// Adds the shape quality of each triangle of a surface mesh, its inradius over its circumradius, to its three vertices.
#include "case.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

struct Point { double x, y, z; };

static double distance(const Point &a, const Point &b) {
  double dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
  return std::sqrt(dx * dx + dy * dy + dz * dz);
}

KERNEL void rate(const std::vector<Point> &points, const std::vector<std::array<int, 3>> &faces, std::vector<double> &score) {
  for (const auto &[i, j, k] : faces) {
    double a = distance(points[j], points[k]), b = distance(points[k], points[i]), c = distance(points[i], points[j]);
    double s = (a + b + c) / 2;
    double area = std::sqrt(std::max(s * (s - a) * (s - b) * (s - c), 1e-30));
    double inradius = area / s, circumradius = a * b * c / (4 * area);
    double quality = 2 * inradius / circumradius;
    score[i] += quality;
    score[j] += quality;
    score[k] += quality;
  }
}

int main() {
  int rounds = case_size(40), rows = case_size(100) + 1, cols = case_size(120) + 1, n = rows * cols;
  double *jitter = case_f64(3 * n), *out = case_f64(n);
  std::vector<Point> points;
  std::vector<std::array<int, 3>> faces;
  for (int v = 0; v < n; v++) {
    points.push_back({v % cols + 0.6 * jitter[3 * v], v / cols + 0.6 * jitter[3 * v + 1], jitter[3 * v + 2]});
    if (v % cols + 1 == cols || v / cols + 1 == rows) continue;
    faces.push_back({v, v + 1, v + cols});
    faces.push_back({v + 1, v + cols + 1, v + cols});
  }
  std::vector<double> score(n);
  TIMED(for (int round = 0; round < rounds; round++) rate(points, faces, score));
  std::copy(score.begin(), score.end(), out);
}
