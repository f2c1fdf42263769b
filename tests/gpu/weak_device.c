// Linked with --wrap=dlsym, it clears the bits HIDDEN_BITS in what OpenCL says about a device's HIDDEN_KEY.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int (*get_info)(void *, unsigned, size_t, void *, size_t *);

static int get_less(void *device, unsigned key, size_t room, void *answer, size_t *size) {
  int status = get_info(device, key, room, answer, size);
  if (key == strtoul(getenv("HIDDEN_KEY"), NULL, 0))
    *(uint64_t *)answer &= ~strtoull(getenv("HIDDEN_BITS"), NULL, 0);
  return status;
}

void *__real_dlsym(void *library, const char *name);

void *__wrap_dlsym(void *library, const char *name) {
  void *found = __real_dlsym(library, name);
  return strcmp(name, "clGetDeviceInfo") ? found : (get_info = found, get_less);
}
