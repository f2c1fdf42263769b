// OpenCL 2.1, declared here so that the build needs none of OpenCL.

#include "polly/runtime/gpu/Driver.h"
#include "polly/runtime/gpu/GPURuntime.h"
#include <cstdlib>
#include <cstring>

namespace polly::gpu {
namespace {

using Handle = void *;
using Status = int32_t;
using Count = uint32_t;
using Bits = uint64_t;

constexpr Bits CPUType = 2, AllTypes = 0xFFFFFFFF, ReadWrite = 1;
constexpr Count TypeKey = 0x1000, FloatsKey = 0x101B, NameKey = 0x102B,
                DoublesKey = 0x1032, LanguagesKey = 0x105B,
                ExecutionKey = 0x11D3;
constexpr Bits Denormals = 1, Infinities = 2, RoundsToNearest = 4,
               ExactDivision = 128;

Entry<Status, Count, Handle *, Count *> GetPlatforms{"clGetPlatformIDs"};
Entry<Status, Handle, Bits, Count, Handle *, Count *> GetDevices{
    "clGetDeviceIDs"};
Entry<Status, Handle, Count, size_t, void *, size_t *> GetDeviceInfo{
    "clGetDeviceInfo"};
Entry<Handle, const intptr_t *, Count, const Handle *, void *, void *, Status *>
    CreateContext{"clCreateContext"};
Entry<Handle, Handle, Handle, const Bits *, Status *> CreateQueue{
    "clCreateCommandQueueWithProperties"};
Entry<Handle, Handle, const void *, size_t, Status *> CreateProgram{
    "clCreateProgramWithIL"};
Entry<Status, Handle, Count, const Handle *, const char *, void *, void *>
    BuildProgram{"clBuildProgram"};
Entry<Status, Handle> ReleaseProgram{"clReleaseProgram"};
Entry<Handle, Handle, const char *, Status *> CreateKernel{"clCreateKernel"};
Entry<Status, Handle> ReleaseKernel{"clReleaseKernel"};
Entry<Handle, Handle, Bits, size_t, void *, Status *> CreateBuffer{
    "clCreateBuffer"};
Entry<Status, Handle> ReleaseBuffer{"clReleaseMemObject"};
Entry<Status, Handle, Handle, Count, size_t, size_t, const void *, Count,
      const Handle *, Handle *>
    WriteBuffer{"clEnqueueWriteBuffer"}, ReadBuffer{"clEnqueueReadBuffer"};
Entry<Status, Handle, Count, size_t, const void *> SetArgument{
    "clSetKernelArg"};
Entry<Status, Handle, Handle, Count, const size_t *, const size_t *,
      const size_t *, Count, const Handle *, Handle *>
    EnqueueKernel{"clEnqueueNDRangeKernel"};
Entry<Status, Handle> FinishQueue{"clFinish"};
Entry<Status, Handle, Count, size_t, void *, size_t *> GetEventInfo{
    "clGetEventInfo"};
Entry<Status, Handle> ReleaseEvent{"clReleaseEvent"};

Handle Chosen, Context, Queue, Memory;

/// A command can fail after it was queued, which only its event tells.
constexpr Count MostPending = 256;
Handle Pending[MostPending];
Count PendingCount;

template <typename T> bool ask(Handle Device, Count Key, T &Answer) {
  return GetDeviceInfo.Address(Device, Key, sizeof Answer, &Answer, nullptr) ==
         0;
}

Bits abilitiesOf(Handle Device, Count Key) {
  Bits Abilities = 0;
  return ask(Device, Key, Abilities) ? Abilities : 0;
}

/// Null if some kernels can run on it.
const char *whyUnusable(Handle Device) {
  char Languages[512] = "";
  if (!ask(Device, LanguagesKey, Languages) ||
      !std::strstr(Languages, "SPIR-V"))
    return "takes no SPIR-V";
  if (~abilitiesOf(Device, FloatsKey) & (Infinities | RoundsToNearest))
    return "lacks infinities, or rounding to nearest";
  return nullptr;
}

/// OpenCL lets no device have doubles that are inexact.
int32_t lackedBy(Handle Device) {
  Bits Floats = abilitiesOf(Device, FloatsKey);
  return (Floats & Denormals ? 0 : PollyGpuFloatDenormals) |
         (Floats & ExactDivision ? 0 : PollyGpuExactFloatDivision) |
         (abilitiesOf(Device, DoublesKey) ? 0 : PollyGpuDoubles);
}

bool isCPU(Handle Device) {
  Bits Type = 0;
  return ask(Device, TypeKey, Type) && (Type & CPUType);
}

int rankOf(Handle Device) {
  return (whyUnusable(Device) ? 0 : 4) + (isCPU(Device) ? 0 : 2) +
         (lackedBy(Device) ? 0 : 1);
}

bool choose(int Number) {
  constexpr Count Most = 16;
  Handle Platforms[Most], Devices[Most];
  Count PlatformCount = 0;
  int Seen = 0;
  if (!GetPlatforms(Most, Platforms, &PlatformCount))
    return false;
  for (Count P = 0; P < PlatformCount && P < Most; ++P) {
    Count DeviceCount = 0;
    if (GetDevices.Address(Platforms[P], AllTypes, Most, Devices, &DeviceCount))
      continue;
    for (Count D = 0; D < DeviceCount && D < Most; ++D, ++Seen)
      if ((Number < 0 || Number == Seen) &&
          (!Chosen || rankOf(Devices[D]) > rankOf(Chosen)))
        Chosen = Devices[D];
  }
  return Chosen || fail("there is no OpenCL device%s",
                        Number < 0 ? "" : " with that number");
}

bool open(int Number, Device &Found) {
  if (!openLibrary("libOpenCL.so.1", GetPlatforms, GetDevices, GetDeviceInfo,
                   CreateContext, CreateQueue, CreateProgram, BuildProgram,
                   ReleaseProgram, CreateKernel, ReleaseKernel, CreateBuffer,
                   ReleaseBuffer, WriteBuffer, ReadBuffer, SetArgument,
                   EnqueueKernel, FinishQueue, GetEventInfo, ReleaseEvent) ||
      !choose(Number))
    return false;
  ask(Chosen, NameKey, Found.Name);
  if (const char *Why = whyUnusable(Chosen))
    return fail("the OpenCL device %s %s", Found.Name, Why);
  Found.IsCPU = isCPU(Chosen);
  Found.Lacks = lackedBy(Chosen);
  Context = CreateContext.make(nullptr, 1, &Chosen, nullptr, nullptr);
  Queue = Context ? CreateQueue.make(Context, Chosen, nullptr) : nullptr;
  return Queue;
}

void *load(const void *Image, size_t Bytes) {
  Handle Program = CreateProgram.make(Context, Image, Bytes);
  const char *Flags = lackedBy(Chosen) & PollyGpuExactFloatDivision
                          ? ""
                          : "-cl-fp32-correctly-rounded-divide-sqrt";
  if (!Program || BuildProgram(Program, 1, &Chosen, Flags, nullptr, nullptr))
    return Program;
  ReleaseProgram.Address(Program);
  return nullptr;
}

bool allocate(size_t Bytes) {
  if (Memory)
    ReleaseBuffer.Address(Memory);
  Memory =
      Bytes ? CreateBuffer.make(Context, ReadWrite, Bytes, nullptr) : nullptr;
  return Memory || Bytes == 0;
}

bool allocateMirror(size_t Bytes, char *&Mirror) {
  std::free(Mirror);
  Mirror = Bytes ? static_cast<char *>(std::malloc(Bytes)) : nullptr;
  return Mirror || Bytes == 0 || fail("there is no memory for the mirror");
}

bool finish() {
  bool HasSucceeded = FinishQueue(Queue);
  for (; PendingCount > 0; ReleaseEvent.Address(Pending[--PendingCount])) {
    Status Outcome = 0;
    HasSucceeded &=
        GetEventInfo(Pending[PendingCount - 1], ExecutionKey, sizeof Outcome,
                     &Outcome, nullptr) &&
        (Outcome == 0 || fail("a command failed with error %d", Outcome));
  }
  return HasSucceeded;
}

template <typename Command, typename... Given>
bool enqueue(const Command &Own, Given... Arguments) {
  if (!Own(Queue, Arguments..., 0, nullptr, &Pending[PendingCount]))
    return false;
  return ++PendingCount < MostPending || finish();
}

bool launch(void *Kernel, uint32_t Blocks, uint32_t Threads, int Arity,
            const int64_t *Arguments) {
  size_t Local = Threads, Global = Local * Blocks;
  bool IsSet =
      SetArgument(Kernel, 0, sizeof(Handle), static_cast<void *>(&Memory));
  for (int Number = 0; Number < Arity && IsSet; ++Number)
    IsSet =
        SetArgument(Kernel, Number + 1, sizeof *Arguments, &Arguments[Number]);
  return IsSet && enqueue(EnqueueKernel, Kernel, 1, nullptr, &Global, &Local);
}

} // namespace

constexpr Driver OpenCLDriver{
    open,
    [](bool &) { return true; },
    [] { return true; },
    [] {},
    load,
    [](void *Module) { ReleaseProgram.Address(Module); },
    [](void *Module, const char *Name) {
      return CreateKernel.make(Module, Name);
    },
    [](void *Kernel) { ReleaseKernel.Address(Kernel); },
    allocate,
    allocateMirror,
    [] { return false; },
    [](const char *Mirror, size_t Offset, size_t Bytes) {
      return enqueue(WriteBuffer, Memory, 0, Offset, Bytes, Mirror + Offset);
    },
    [](char *Mirror, size_t Offset, size_t Bytes) {
      return enqueue(ReadBuffer, Memory, 0, Offset, Bytes, Mirror + Offset);
    },
    launch,
    finish};

} // namespace polly::gpu
