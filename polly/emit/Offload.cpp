#include "polly/emit/Offload.h"

#include "polly/emit/Statements.h"
#include "polly/extract/Library.h"
#include "polly/runtime/gpu/GPURuntime.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace polly {
namespace {

class HostEmitter {
public:
  HostEmitter(Emitter &E, const Offload &Own,
              const loopir::DeviceMemory &Device)
      : E(E), B(E.B), Own(Own), Device(Device), Memory(E, Own.Program) {}

  Value *run() {
    Run = begin();
    return B.valueIf(
        B.CreateIsNotNull(Run),
        [&] {
          Memory.define(Device.Mirror.Buffer,
                        B.callExternal("pollyGpuMirror", B.getPtrTy(), Run));
          emit(Own.Program.Body);
          return B.CreateIsNotNull(
              B.callExternal("pollyGpuEnd", B.getInt32Ty(), Run));
        },
        B.getFalse());
  }

private:
  /// The value of \p Number, or -1 if it overflows.
  Value *checked(const Expr &Number) {
    Value *Overflow = B.getFalse();
    Value *Result = E.checkedInteger(Number, Overflow);
    return B.CreateSelect(Overflow, B.integer(-1), Result);
  }

  Value *begin() {
    const std::string &Image = Own.Code.Image;
    GlobalVariable *Code =
        B.CreateGlobalString(Image, "polly.kernels", 0, nullptr,
                             /*AddNull=*/false);
    Code->setAlignment(Align(8));
    int32_t Driver = E.Opts.usesOpenCL() ? PollyGpuOpenCL : PollyGpuCUDA;
    return B.callExternal(
        "pollyGpuBegin", B.getPtrTy(),
        {B.getInt32(Driver | (PollyGpuAllFeatures & ~Own.Code.Needs)), Code,
         B.getInt64(Image.size()), B.getInt64(xxh3_64bits(Image)),
         B.CreateGlobalString(E.Title, "polly.text"),
         checked(Device.OnDevice.Bytes), checked(Device.Mirror.Bytes),
         Own.Saving ? checked(*Own.Saving) : B.integer(INT64_MAX)});
  }

  void emit(const loopir::Block &Body) {
    emitBlock(E, Memory, Own.Program, Body, [&](const loopir::Stmt &S) {
      if (const auto *Place = S.as<loopir::View>())
        return Place->Then.Buffer == Device.OnDevice.Buffer;
      if (const auto *K = S.as<loopir::Kernel>())
        launch(*K);
      else if (const auto *Bytes = S.as<loopir::Copy>())
        copy(*Bytes);
      else if (const auto *Last = S.as<loopir::Commit>())
        B.ifThen(B.CreateIsNotNull(
                     B.callExternal("pollyGpuWait", B.getInt32Ty(), Run)),
                 [&] { emit(Last->Body); });
      else
        return false;
      return true;
    });
  }

  void launch(const loopir::Kernel &K) {
    const KernelArguments &Wanted = Own.Code.Kernels[Launches];
    SmallVector<Value *> Values;
    for (unsigned Variable : Wanted.Variables)
      Values.push_back(E.Variables[Variable]);
    for (unsigned Number : Wanted.Inputs) {
      Value *Input = E.Inputs[Number];
      Type *Bits = B.getIntNTy(Input->getType()->getScalarSizeInBits());
      Values.push_back(B.CreateZExt(
          B.CreateBitCast(B.CreateFreeze(Input), Bits), B.getInt64Ty()));
    }
    Value *List = B.local(B.getInt64Ty(), Values.size());
    for (auto [Place, Argument] : enumerate(Values))
      B.CreateStore(Argument,
                    B.CreateConstGEP1_64(B.getInt64Ty(), List, Place));
    B.callExternal("pollyGpuLaunch", B.getVoidTy(),
                   {Run, B.getInt32(Launches++), E.integer(K.Blocks),
                    B.getInt32(K.Threads), B.getInt32(Values.size()), List});
  }

  void copy(const loopir::Copy &Own) {
    Value *Bytes = E.integer(Own.Count * Own.Unit);
    bool IsUpload = Own.To.Buffer == Device.OnDevice.Buffer;
    if (!Own.From) {
      B.CreateMemSet(Memory.pointerTo(Own.To), B.getInt8(0), Bytes, Align(1));
    } else if (IsUpload || Own.From->Buffer == Device.OnDevice.Buffer) {
      B.callExternal(IsUpload ? "pollyGpuUpload" : "pollyGpuDownload",
                     B.getVoidTy(),
                     {Run, E.integer(Own.To.Subscripts[0]), Bytes});
    } else {
      Value *To = Memory.pointerTo(Own.To);
      B.CreateMemCpy(To, Align(1), Memory.pointerTo(*Own.From), Align(1),
                     Bytes);
    }
  }

  Emitter &E;
  Builder &B;
  const Offload &Own;
  const loopir::DeviceMemory &Device;
  Buffers Memory;
  Value *Run = nullptr;
  unsigned Launches = 0;
};

} // namespace

const char *whyNoDevice(const Module &M) {
#define POLLY_NAME(Function) #Function,
  for (const char *Name : {POLLY_GPU_CALLS(POLLY_NAME)})
#undef POLLY_NAME
    if (!canCallByName(M, Name))
      return "the module has other uses for the names of the run-time library";
  return nullptr;
}

Value *emitOffload(Emitter &E, const Offload &Own) {
  Builder &B = E.B;
  if (!Own.Program.Device)
    return B.getFalse();
  const loopir::DeviceMemory &Device = *Own.Program.Device;
  return B.call(B.outline("offload", B.getInt1Ty(), {}, [&](ArrayRef<Value *>) {
    B.CreateRet(HostEmitter(E, Own, Device).run());
  }));
}

} // namespace polly
