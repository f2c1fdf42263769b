// Learns a visual vocabulary from descriptors of 64 dimensions: k-means, then a Gaussian mixture, then a Fisher vector.
#include "common.h"
#include "vl/fisher.h"
#include "vl/gmm.h"
#include "vl/kmeans.h"

int main(void) {
  enum { POINTS = 8000, DIMENSIONS = 64, CLUSTERS = 32, SOURCES = 100 };
  float *sources = NEW(float, SOURCES * DIMENSIONS), *data = NEW(float, POINTS * DIMENSIONS), fisher[2 * CLUSTERS * DIMENSIONS];
  for (int i = 0; i < SOURCES * DIMENSIONS; i++) sources[i] = 0.6 * centred();
  for (int i = 0; i < POINTS; i++)
    for (int d = 0, source = random_bits() % SOURCES; d < DIMENSIONS; d++)
      data[i * DIMENSIONS + d] = sources[source * DIMENSIONS + d] + centred() + centred();
  vl_rand_seed(vl_get_rand(), 1);
  VlKMeans *kmeans = vl_kmeans_new(VL_TYPE_FLOAT, VlDistanceL2);
  vl_kmeans_set_max_num_iterations(kmeans, 10);
  VlGMM *mixture = vl_gmm_new(VL_TYPE_FLOAT, DIMENSIONS, CLUSTERS);
  vl_gmm_set_initialization(mixture, VlGMMKMeans), vl_gmm_set_kmeans_init_object(mixture, kmeans);
  vl_gmm_set_max_num_iterations(mixture, 10);
  CHECK(isfinite(vl_gmm_cluster(mixture, data, POINTS)));
  CHECK(vl_fisher_encode(fisher, VL_TYPE_FLOAT, vl_gmm_get_means(mixture), DIMENSIONS, CLUSTERS, vl_gmm_get_covariances(mixture),
                         vl_gmm_get_priors(mixture), data, 2000, VL_FISHER_FLAG_IMPROVED));
  hash(vl_gmm_get_means(mixture), CLUSTERS * DIMENSIONS * sizeof(float)), hash(fisher, sizeof fisher);
  return print_hash();
}
