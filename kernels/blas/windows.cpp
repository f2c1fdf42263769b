// A convolution or a max pooling of a channels-first image, with a run-time window.
// variants: POOLS=0 POOLS=1
#include "case.h"

#ifdef ONEDNN
#include <dnnl.hpp>
using namespace dnnl;

// It works in its own layouts, and the time includes the copies to and from those.
static auto prepare(long channels, long side, long size, long step, float *out, float *in, float *weights) {
  static engine cpu(engine::kind::cpu, 0);
  long extent = (side - 1) * step + size;
  auto shape = [](memory::dims sizes, auto layout) { return memory::desc(sizes, memory::data_type::f32, layout); };
  memory::dims source{1, channels, extent, extent}, target{1, channels, side, side}, filter{channels, channels, size, size};
  auto plain = memory::format_tag::abcd, any = memory::format_tag::any;
  memory from(shape(source, plain), cpu, in), to(shape(target, plain), cpu, out), given(shape(filter, plain), cpu, weights);
#if POOLS
  pooling_forward::primitive_desc plan(cpu, prop_kind::forward_inference, algorithm::pooling_max, from.get_desc(), to.get_desc(),
                                       {step, step}, {size, size}, {0, 0}, {0, 0}, {0, 0});
  return [=, run = pooling_forward(plan), queue = stream(cpu)] { run.execute(queue, {{DNNL_ARG_SRC, from}, {DNNL_ARG_DST, to}}); };
#else
  convolution_forward::primitive_desc plan(cpu, prop_kind::forward_inference, algorithm::convolution_direct, shape(source, any),
                                           shape(filter, any), shape(target, any), {step, step}, {0, 0}, {0, 0});
  memory own_in(plan.src_desc(), cpu), own_out(plan.dst_desc(), cpu), own_weights(plan.weights_desc(), cpu);
  return [=, run = convolution_forward(plan), queue = stream(cpu), load = reorder(from, own_in), pack = reorder(given, own_weights),
          store = reorder(own_out, to)]() mutable {
    load.execute(queue, from, own_in);
    pack.execute(queue, given, own_weights);
    run.execute(queue, {{DNNL_ARG_SRC, own_in}, {DNNL_ARG_WEIGHTS, own_weights}, {DNNL_ARG_DST, own_out}});
    store.execute(queue, own_out, to);
  };
#endif
}
#else
KERNEL void slide(long channels, long side, long size, long step, float *out, const float *in, const float *weights) {
  long extent = (side - 1) * step + size;
  for (long o = 0; o < channels; o++)
    for (long y = 0; y < side; y++)
      for (long x = 0; x < side; x++) {
        float result = 0;
#if !POOLS
        for (long c = 0; c < channels; c++)
#endif
          for (long dy = 0; dy < size; dy++)
            for (long dx = 0; dx < size; dx++) {
#if POOLS
              float value = in[(o * extent + y * step + dy) * extent + x * step + dx];
              if (value > result) result = value;
#else
              result += in[(c * extent + y + dy) * extent + x + dx] * weights[((o * channels + c) * size + dy) * size + dx];
#endif
            }
        out[(o * side + y) * side + x] = result;
      }
}

static auto prepare(long channels, long side, long size, long step, float *out, float *in, float *weights) {
  return [=] { slide(channels, side, size, step, out, in, weights); };
}
#endif

int main() {
  long channels = case_size(64), side = case_size(64), size = case_size(3), step = POOLS ? case_size(2) : 1;
  long calls = case_size(POOLS ? 100 : 10), extent = (side - 1) * step + size;
  float *out = case_f32(channels * side * side), *in = case_f32(channels * extent * extent);
  auto run = prepare(channels, side, size, step, out, in, case_f32(channels * channels * size * size));
  TIMED(for (long call = 0; call < calls; call++) run());
}
