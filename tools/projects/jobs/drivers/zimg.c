// Converts video frames from 1080p YUV 4:2:0 to 720p RGB, with a bicubic filter and ordered dither.
#include "common.h"
#include "zimg.h"

int main(void) {
  enum { FRAMES = 10, WIDTH = 1920, HEIGHT = 1080, NEW_WIDTH = 1280, NEW_HEIGHT = 720 };
  zimg_image_format from, to;
  zimg_image_format_default(&from, ZIMG_API_VERSION), zimg_image_format_default(&to, ZIMG_API_VERSION);
  from.width = WIDTH, from.height = HEIGHT, from.pixel_type = ZIMG_PIXEL_BYTE, from.subsample_w = from.subsample_h = 1;
  from.color_family = ZIMG_COLOR_YUV, from.matrix_coefficients = ZIMG_MATRIX_BT709;
  to.width = NEW_WIDTH, to.height = NEW_HEIGHT, to.pixel_type = ZIMG_PIXEL_BYTE;
  to.color_family = ZIMG_COLOR_RGB, to.matrix_coefficients = ZIMG_MATRIX_RGB, to.pixel_range = ZIMG_RANGE_FULL;
  zimg_graph_builder_params options;
  zimg_graph_builder_params_default(&options, ZIMG_API_VERSION);
  options.resample_filter = ZIMG_RESIZE_BICUBIC, options.dither_type = ZIMG_DITHER_ORDERED;
  zimg_filter_graph *graph = zimg_filter_graph_build(&from, &to, &options);
  size_t size;
  CHECK(graph && !zimg_filter_graph_get_tmp_size(graph, &size));
  void *scratch = aligned_alloc(64, (size + 63) / 64 * 64);
  zimg_image_buffer_const in = {ZIMG_API_VERSION};
  zimg_image_buffer out = {ZIMG_API_VERSION};
  for (int p = 0; p < 3; p++) {
    int width = WIDTH >> !!p, height = (HEIGHT >> !!p) + FRAMES;
    in.plane[p].data = memcpy(aligned_alloc(64, width * height), make_photo(width, height, 1), width * height);
    out.plane[p].data = aligned_alloc(64, NEW_WIDTH * NEW_HEIGHT);
    in.plane[p].stride = width, out.plane[p].stride = NEW_WIDTH, in.plane[p].mask = out.plane[p].mask = ZIMG_BUFFER_MAX;
  }
  for (int frame = 0; frame < FRAMES; frame++) {
    CHECK(!zimg_filter_graph_process(graph, &in, &out, scratch, NULL, NULL, NULL, NULL));
    for (int p = 0; p < 3; p++) {
      hash(out.plane[p].data, NEW_WIDTH * NEW_HEIGHT);
      in.plane[p].data = (const char *)in.plane[p].data + in.plane[p].stride; // The camera pans.
    }
  }
  return print_hash();
}
