// Groups customers around medoids and finds the silhouettes, with the defaults of R's pam, to choose the number of groups.
#include "common.h"
#include <Rmath.h>

#include "cluster.h"

// R has this in its own library, so it stays a call.
double fmin2(double a, double b) { return a < b ? a : b; }

int main(void) {
  enum { N = 1000, FEATURES = 10, GROUPS = 5, MOST = 7, PAIRS = N * (N - 1) / 2 + 1 };
  static double centres[GROUPS][FEATURES], x[FEATURES][N], distances[PAIRS], work[4][N], silhouettes[4 * N], missing[FEATURES];
  static int chosen[N], labels[N], spare[2][N], has_missing[FEATURES];
  for (int g = 0; g < GROUPS; g++)
    for (int f = 0; f < FEATURES; f++) centres[g][f] = 2 * centred();
  for (int i = 0; i < N; i++)
    for (int f = 0, g = random_bits() % GROUPS; f < FEATURES; f++) x[f][i] = centres[g][f] + centred() + centred();
  int best = 0;
  double widest = 0;
  for (int k = 2; k <= MOST; k++) {
    int failed = 0, medoids[MOST] = {0}, isolated[MOST];
    double largest = 0, objective[2], width;
    dysta_(&(int){N}, &(int){FEATURES}, x[0], distances, &(int){EUCLIDEAN}, has_missing, missing, &failed);
    CHECK(!failed);
    for (int i = 0; i < PAIRS; i++) largest = fmax(largest, distances[i]);
    memset(chosen, 0, sizeof chosen);
    bswap(k, N, chosen, FALSE, TRUE, 0, work[0], work[1], work[2], distances, largest, objective, 0);
    cstat(k, N, spare[0], chosen, TRUE, work[0], work[1], work[2], work[3], &largest, distances, labels, spare[1], medoids, isolated);
    dark(k, N, labels, distances, largest, spare[0], spare[1], chosen, work[0], work[1], work[2], &width, silhouettes);
    hash(labels, sizeof labels), hash(objective, sizeof objective), hash(silhouettes, sizeof silhouettes);
    if (width > widest) widest = width, best = k;
  }
  CHECK(best == GROUPS);
  return print_hash();
}
