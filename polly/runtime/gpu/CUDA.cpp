// CUDA's driver API, declared here so that the build needs none of CUDA.

#include "polly/runtime/gpu/Driver.h"
#include "polly/runtime/gpu/GPURuntime.h"

namespace polly::gpu {
namespace {

using Handle = void *;
using Address = unsigned long long;
constexpr unsigned NonBlockingStream = 1;
constexpr int RelaxedCapture = 2, ImplicitCaptureError = 906;

Entry<int, unsigned> Init{"cuInit"};
Entry<int, int *, int> DeviceGet{"cuDeviceGet"};
Entry<int, char *, int, int> DeviceGetName{"cuDeviceGetName"};
Entry<int, Handle *, int> RetainContext{"cuDevicePrimaryCtxRetain"};
Entry<int, Handle, unsigned long long *> GetContextId{"cuCtxGetId"};
Entry<int, Handle, int *> IsCapturing{"cuStreamIsCapturing"};
Entry<int, int *> ExchangeCaptureMode{"cuThreadExchangeStreamCaptureMode"};
Entry<int, size_t *, size_t *> MemGetInfo{"cuMemGetInfo_v2"};
Entry<int, Handle> PushContext{"cuCtxPushCurrent_v2"};
Entry<int, Handle *> PopContext{"cuCtxPopCurrent_v2"};
Entry<int, Handle *, unsigned> StreamCreate{"cuStreamCreate"};
Entry<int, Handle> StreamSynchronize{"cuStreamSynchronize"};
Entry<int, Handle *, const void *> ModuleLoadData{"cuModuleLoadData"};
Entry<int, Handle> ModuleUnload{"cuModuleUnload"};
Entry<int, Handle *, Handle, const char *> GetFunction{"cuModuleGetFunction"};
Entry<int, Address *, size_t> MemAlloc{"cuMemAlloc_v2"};
Entry<int, Address> MemFree{"cuMemFree_v2"};
Entry<int, void **, size_t> MemAllocHost{"cuMemAllocHost_v2"};
Entry<int, void *> MemFreeHost{"cuMemFreeHost"};
Entry<int, Address, const void *, size_t, Handle> ToDevice{
    "cuMemcpyHtoDAsync_v2"};
Entry<int, void *, Address, size_t, Handle> ToHost{"cuMemcpyDtoHAsync_v2"};
Entry<int, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
      unsigned, Handle, void **, void **>
    LaunchKernel{"cuLaunchKernel"};

int Chosen;
/// The primary context, which the program's own CUDA code uses too.
Handle Context, Stream;
unsigned long long ContextId;
Address Memory;
/// The thread's own, between enter and leave.
int CaptureMode;

bool open(int Number, Device &Found) {
  return openLibrary("libcuda.so.1", Init, DeviceGet, DeviceGetName,
                     RetainContext, GetContextId, IsCapturing,
                     ExchangeCaptureMode, MemGetInfo, PushContext, PopContext,
                     StreamCreate, StreamSynchronize, ModuleLoadData,
                     ModuleUnload, GetFunction, MemAlloc, MemFree, MemAllocHost,
                     MemFreeHost, ToDevice, ToHost, LaunchKernel) &&
         Init(0) && DeviceGet(&Chosen, Number < 0 ? 0 : Number) &&
         DeviceGetName(Found.Name, sizeof Found.Name - 1, Chosen);
}

/// After cudaDeviceReset the context keeps its handle, and has a new number.
bool resume(bool &AreLost) {
  unsigned long long Id = 0;
  if (Context && GetContextId.Address(Context, &Id) == 0 && Id == ContextId)
    return true;
  AreLost = true;
  Context = Stream = nullptr;
  Memory = 0;
  if (Handle New = nullptr;
      RetainContext(&New, Chosen) && GetContextId(New, &ContextId))
    Context = New;
  return Context;
}

void leave() {
  ExchangeCaptureMode.Address(&CaptureMode);
  Handle Own = nullptr;
  PopContext.Address(&Own);
}

/// The default stream tells of a sticky error, and of the capture of any
/// blocking stream. To ask harms neither.
bool isContextReady() {
  int Capture = 0, Status = IsCapturing.Address(nullptr, &Capture);
  return Status == ImplicitCaptureError
             ? fail("the program is capturing a stream")
             : IsCapturing.succeeds(Status);
}

bool enter() {
  if (!PushContext(Context))
    return false;
  // In another mode, an allocation would invalidate a capture that
  // isContextReady cannot see.
  CaptureMode = RelaxedCapture;
  ExchangeCaptureMode.Address(&CaptureMode);
  bool IsReady = isContextReady();
  if (Handle New = nullptr;
      IsReady && !Stream && StreamCreate(&New, NonBlockingStream))
    Stream = New;
  if (IsReady && Stream)
    return true;
  leave();
  return false;
}

void *load(const void *Image, size_t) {
  Handle Module = nullptr;
  return ModuleLoadData(&Module, Image) ? Module : nullptr;
}

void *findKernel(void *Module, const char *Name) {
  Handle Kernel = nullptr;
  return GetFunction(&Kernel, Module, Name) ? Kernel : nullptr;
}

bool allocate(size_t Bytes) {
  if (Memory)
    MemFree.Address(Memory);
  Address New = 0;
  bool HasRoom = Bytes == 0 || MemAlloc(&New, Bytes);
  Memory = HasRoom ? New : 0;
  return HasRoom;
}

/// In locked pages, which the GPU reads at the full speed of its bus.
bool allocateMirror(size_t Bytes, char *&Mirror) {
  if (Mirror)
    MemFreeHost.Address(Mirror);
  void *New = nullptr;
  bool HasRoom = Bytes == 0 || MemAllocHost(&New, Bytes);
  Mirror = HasRoom ? static_cast<char *>(New) : nullptr;
  return HasRoom;
}

bool isMemoryScarce() {
  size_t Free = 0, Total = 0;
  return MemGetInfo.Address(&Free, &Total) == 0 && Free < Total / 4;
}

bool launch(void *Kernel, uint32_t Blocks, uint32_t Threads, int Count,
            const int64_t *Arguments) {
  void *Places[PollyGpuMostArguments + 1] = {&Memory};
  for (int Number = 0; Number < Count; ++Number)
    Places[Number + 1] = const_cast<int64_t *>(&Arguments[Number]);
  return LaunchKernel(Kernel, Blocks, 1, 1, Threads, 1, 1, 0, Stream, Places,
                      nullptr);
}

} // namespace

constexpr Driver CUDADriver{
    open,
    resume,
    enter,
    leave,
    load,
    [](void *Module) { ModuleUnload.Address(Module); },
    findKernel,
    [](void *) {},
    allocate,
    allocateMirror,
    isMemoryScarce,
    [](const char *Mirror, size_t Offset, size_t Bytes) {
      return ToDevice(Memory + Offset, Mirror + Offset, Bytes, Stream);
    },
    [](char *Mirror, size_t Offset, size_t Bytes) {
      return ToHost(Mirror + Offset, Memory + Offset, Bytes, Stream);
    },
    launch,
    [] { return StreamSynchronize(Stream); }};

} // namespace polly::gpu
