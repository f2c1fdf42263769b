// Segments a grey picture: Gaussian smoothing, gradient magnitude and Laplacian at three scales, then watersheds of the gradient.
#include "common.h"
#include <vigra/convolution.hxx>
#include <vigra/multi_array.hxx>
#include <vigra/multi_convolution.hxx>
#include <vigra/multi_watersheds.hxx>

int main() {
  using namespace vigra;
  const Shape2 shape(1280, 960);
  MultiArray<2, float> image(MultiArrayView<2, unsigned char>(shape, make_photo(shape[0], shape[1], 1)));
  MultiArray<2, float> smooth(shape), gradient(shape), laplacian(shape);
  MultiArray<2, unsigned> labels(shape);
  for (double scale : {1.0, 1.6, 3.5}) {
    gaussianSmoothMultiArray(image, smooth, scale);
    gaussianGradientMagnitude(image, gradient, scale);
    laplacianOfGaussianMultiArray(image, laplacian, scale);
    for (const auto *feature : {&smooth, &gradient, &laplacian})
      ::hash(feature->data(), feature->size() * sizeof(float));
  }
  CHECK(watershedsMultiArray(gradient, labels, DirectNeighborhood, WatershedOptions().unionFind()) > 100);
  ::hash(labels.data(), labels.size() * sizeof(unsigned));
  return print_hash();
}
