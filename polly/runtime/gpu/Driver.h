//===- Driver.h - What CUDA and OpenCL have in common -----------*- C++ -*-===//

#ifndef POLLY_RUNTIME_GPU_DRIVER_H
#define POLLY_RUNTIME_GPU_DRIVER_H

#include <cstddef>
#include <cstdint>
#include <dlfcn.h>

namespace polly::gpu {

struct Device {
  char Name[128];
  /// Whether it is the CPU itself.
  bool IsCPU;
  /// Some of PollyGpuAllFeatures.
  int32_t Lacks;
};

/// Only one thread at a time calls these. Each that fails has called fail(),
/// and returns false or null.
struct Driver {
  /// Opens the device \p Number, or with -1 the best.
  bool (*Open)(int Number, Device &Found);
  /// Starts anew if the program has destroyed all modules and blocks, and then
  /// sets \p AreLost.
  bool (*Resume)(bool &AreLost);
  /// All below lie between these two.
  bool (*Enter)();
  void (*Leave)();
  void *(*Load)(const void *Image, size_t Bytes);
  void (*Unload)(void *Module);
  void *(*FindKernel)(void *Module, const char *Name);
  void (*DropKernel)(void *Kernel);
  /// These replace the one block of their kind. With 0 they only free it.
  bool (*Allocate)(size_t Bytes);
  bool (*AllocateMirror)(size_t Bytes, char *&Mirror);
  /// Whether less than a quarter of the device's memory is known to be free.
  bool (*IsMemoryScarce)();
  bool (*Upload)(const char *Mirror, size_t Offset, size_t Bytes);
  bool (*Download)(char *Mirror, size_t Offset, size_t Bytes);
  bool (*Launch)(void *Kernel, uint32_t Blocks, uint32_t Threads, int Count,
                 const int64_t *Arguments);
  bool (*Finish)();
};

extern const Driver CUDADriver, OpenCLDriver;

/// Notes the first reason why the CPU does the work. Returns false.
bool fail(const char *Format, ...) __attribute__((format(printf, 1, 2)));

/// A function of a driver's library, all of which report errors as numbers.
template <typename Result, typename... Parameters> struct Entry {
  const char *Name;
  Result (*Address)(Parameters...) = nullptr;

  bool find(void *Library) {
    Address = reinterpret_cast<decltype(Address)>(dlsym(Library, Name));
    return Address || fail("the driver has no %s", Name);
  }
  bool succeeds(int Status) const {
    return Status == 0 || fail("%s failed with error %d", Name, Status);
  }
  bool operator()(Parameters... Arguments) const {
    return succeeds(Address(Arguments...));
  }
  /// For a function that returns a handle, and takes a place for the error
  /// last.
  template <typename... Given> void *make(Given... Arguments) const {
    int32_t Status = 0;
    void *Handle = Address(Arguments..., &Status);
    return succeeds(Status) ? Handle : nullptr;
  }
};

template <typename... Entries>
bool openLibrary(const char *Name, Entries &...All) {
  void *Library = dlopen(Name, RTLD_NOW | RTLD_LOCAL);
  return Library ? (All.find(Library) && ...) : fail("%s", dlerror());
}

} // namespace polly::gpu

#endif
