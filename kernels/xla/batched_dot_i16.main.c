// Calls the kernel as XLA's CPU runtime does: operands, then results, once for each workgroup.
// opt: -vectorize-slp=false
// trials: 2
#include "case.h"

typedef struct { uint64_t x, y, z; } Dim3;
typedef struct { void *data; size_t bytes; } Arg;
typedef struct { Dim3 *workgroups, *workgroup; size_t arg_count; Arg *args; } Frame;
void *kernel(Frame *) __asm__("dot_general.1_kernel");

int main(void) {
  case_align(64);
  Arg args[3];
  args[0] = (Arg){case_i16(10 * 160 * 128), 10 * 160 * 128 * 2};
  args[1] = (Arg){case_i16(10 * 128 * 256), 10 * 128 * 256 * 2};
  args[2] = (Arg){case_i16(10 * 160 * 256), 10 * 160 * 256 * 2};
  Dim3 workgroups = {1, 1, 1}, id = {0, 0, 0};
  Frame frame = {&workgroups, &id, 3, args};
  TIMED(for (; id.x < workgroups.x; id.x++) kernel(&frame));
}
