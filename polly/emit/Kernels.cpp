#include "polly/emit/Kernels.h"

#include "polly/emit/KernelBackEnd.h"
#include "polly/emit/KernelOperations.h"
#include "polly/emit/Splice.h"
#include "polly/emit/Statements.h"
#include "polly/loopir/Barriers.h"
#include "polly/loopir/Traversal.h"
#include "polly/runtime/gpu/GPURuntime.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polly {
namespace {

/// The same in PTX and in SPIR-V.
constexpr unsigned GlobalSpace = 1, SharedSpace = 3;

int32_t featuresNeededBy(const Instruction &I) {
  auto Has = [&](Type::TypeID ID) {
    auto Is = [&](const Value *V) {
      return V->getType()->getScalarType()->getTypeID() == ID;
    };
    return Is(&I) || any_of(I.operands(), Is);
  };
  bool HasFloats = Has(Type::FloatTyID), HasDoubles = Has(Type::DoubleTyID);
  int32_t Needs = HasDoubles ? PollyGpuDoubles : 0;
  if (!isa<FPMathOperator>(I) || isa<PHINode, SelectInst>(I) ||
      (I.hasApproxFunc() && I.hasAllowReassoc()))
    return Needs;
  // The only function of the C library that is left is the square root.
  const auto *Call = dyn_cast<CallInst>(&I);
  bool Divides = I.getOpcode() == Instruction::FDiv ||
                 (Call && is_contained<Intrinsic::ID>(
                              {Intrinsic::sqrt, Intrinsic::not_intrinsic},
                              Call->getIntrinsicID()));
  return Needs | (HasFloats ? PollyGpuFloatDenormals : 0) |
         (HasDoubles ? PollyGpuDoubleDenormals : 0) |
         (HasFloats && Divides ? PollyGpuExactFloatDivision : 0);
}

class KernelEmitter {
public:
  KernelEmitter(Module &M, const BoundScop &Modelled, const loopir::Program &P,
                const loopir::Kernel &K)
      : M(M), Modelled(Modelled), P(P), K(K),
        IsPTX(M.getTargetTriple().isNVPTX()) {
    findArguments();
  }

  Function *run(unsigned Number, const Options &Opts) {
    Function *F = declare(Number);
    Builder B(*F);
    B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
    Emitter E(B, Modelled.Model, Modelled.IR, Opts, "");
    defineArguments(E, *F);
    E.Variables[numberOf(K.BlockNumber)] =
        position(B, Intrinsic::nvvm_read_ptx_sreg_ctaid_x, "_Z12get_group_idj");
    E.Variables[numberOf(K.Thread)] =
        position(B, Intrinsic::nvvm_read_ptx_sreg_tid_x, "_Z12get_local_idj");

    Buffers Memory(E, P, /*InKernel=*/true);
    for (const loopir::View *Own : Views) {
      Memory.define(
          Own->Buffer,
          B.CreatePtrAdd(F->getArg(0), E.integer(P.offsetOf(Own->Then))));
      if (!Written.count(Own->Buffer))
        Memory.setInvariant(Own->Buffer);
    }
    emit(E, Memory, K.Body);
    B.CreateRetVoid();
    return F;
  }

  KernelArguments Arguments;

private:
  void emit(Emitter &E, Buffers &Memory, const loopir::Block &Body) {
    emitBlock(E, Memory, P, Body, [&](const loopir::Stmt &S) {
      const auto *Room = S.as<loopir::Allocate>();
      const auto *Loop = S.as<loopir::For>();
      if (Room && Room->In == loopir::Allocate::Space::Shared)
        Memory.define(Room->Buffer,
                      sharedMemory(*E.B.GetInsertBlock()->getParent(),
                                   Room->Bytes.value()));
      else if (S.as<loopir::Barrier>())
        barrier(E.B);
      else if (Loop && !IsPTX && hasBarrier(S))
        emitWithoutTest(E, Memory, *Loop);
      else
        return false;
      return true;
    });
  }

  /// A test before the first iteration would put barriers under a condition.
  void emitWithoutTest(Emitter &E, Buffers &Memory, const loopir::For &Loop) {
    Value *First = E.integer(Loop.Range.Min), *Last = E.integer(Loop.Range.Max);
    E.B.loopAtLeastOnce("round", First, Last, E.integer(Loop.Step),
                        [&](Value *Counter) {
                          E.Variables[numberOf(Loop.Counter)] = Counter;
                          emit(E, Memory, Loop.Body);
                        });
  }

  void findArguments() {
    std::set<unsigned> Used, Inputs;
    std::set<loopir::BufferId> Accessed;
    std::set<loopir::VarId> Own{K.BlockNumber, K.Thread};
    auto Use = [&](const Expr &E) {
      E.forEachVariable([&](unsigned Variable) { Used.insert(Variable); });
    };
    forEachStmt(K.Body, [&](const loopir::Stmt &S) {
      forEachExpr(S, Use);
      if (const auto *Loop = S.as<loopir::For>())
        Own.insert(Loop->Counter);
      if (const auto *Name = S.as<loopir::Let>())
        Own.insert(Name->Variable);
      const auto *One = S.as<loopir::Instance>();
      if (!One)
        return;
      for (const loopir::Instr &I : One->Code) {
        if (const auto *Fixed = std::get_if<loopir::Input>(&I.Op))
          Inputs.insert(numberOf(Fixed->Number));
        if (accessOf(I))
          Accessed.insert(accessOf(I)->Place.Buffer);
        if (accessOf(I) && !hasResult(I))
          Written.insert(accessOf(I)->Place.Buffer);
      }
    });
    for (loopir::BufferId Id : Accessed)
      for_each(P[Id].Strides, Use);
    for (const loopir::Stmt &S : P.Body) {
      if (const auto *Place = S.as<loopir::View>();
          Place && Accessed.count(Place->Buffer)) {
        Views.push_back(Place);
        forEachExpr(S, Use);
      }
    }
    copy_if(
        Used, std::back_inserter(Arguments.Variables),
        [&](unsigned Variable) { return !Own.count(loopir::VarId(Variable)); });
    copy_if(Inputs, std::back_inserter(Arguments.Inputs), [&](unsigned Number) {
      return !isa<ConstantData>(Modelled.IR.Inputs[Number]);
    });
  }

  Function *declare(unsigned Number) {
    LLVMContext &Context = M.getContext();
    SmallVector<Type *> Parameters{PointerType::get(Context, GlobalSpace)};
    Parameters.append(Arguments.Variables.size() + Arguments.Inputs.size(),
                      Type::getInt64Ty(Context));
    Function *F = Function::Create(
        FunctionType::get(Type::getVoidTy(Context), Parameters, false),
        Function::ExternalLinkage, POLLY_GPU_KERNEL_PREFIX + Twine(Number), M);
    F->setCallingConv(IsPTX ? CallingConv::PTX_Kernel
                            : CallingConv::SPIR_KERNEL);
    F->setDoesNotThrow();
    F->setConvergent();
    auto Size = [&](unsigned Threads) {
      return ConstantAsMetadata::get(
          ConstantInt::get(Type::getInt32Ty(Context), Threads));
    };
    if (IsPTX) {
      F->addFnAttr("nvvm.maxntid", std::to_string(K.Threads));
      // Or ptxas spills registers to fit a second block.
      F->addFnAttr("nvvm.minctasm", "1");
    } else {
      F->setMetadata("reqd_work_group_size",
                     MDNode::get(Context, {Size(K.Threads), Size(1), Size(1)}));
    }
    return F;
  }

  void defineArguments(Emitter &E, Function &F) const {
    Argument *Next = F.arg_begin();
    for (unsigned Variable : Arguments.Variables)
      E.Variables[Variable] = ++Next;
    for (auto [Own, Source] : zip(E.Inputs, Modelled.IR.Inputs))
      if (isa<ConstantData>(Source))
        Own = isa<UndefValue>(Source)
                  ? Constant::getNullValue(Source->getType())
                  : Source;
    for (unsigned Number : Arguments.Inputs) {
      Type *T = Modelled.IR.Inputs[Number]->getType();
      E.Inputs[Number] = E.B.CreateBitCast(
          E.B.CreateTrunc(++Next, E.B.getIntNTy(T->getScalarSizeInBits())), T);
    }
  }

  static CallInst *callBuiltIn(Builder &B, StringRef Name, Type *Result,
                               unsigned Argument) {
    CallInst *Call = B.callExternal(Name, Result, B.getInt32(Argument));
    Call->setCallingConv(CallingConv::SPIR_FUNC);
    Call->getCalledFunction()->setCallingConv(CallingConv::SPIR_FUNC);
    Call->getCalledFunction()->setConvergent();
    return Call;
  }

  Value *position(Builder &B, Intrinsic::ID InPTX, StringRef InOpenCL) const {
    if (IsPTX)
      return B.CreateZExt(B.CreateIntrinsic(InPTX, {}), B.getInt64Ty());
    return callBuiltIn(B, InOpenCL, B.getInt64Ty(), 0);
  }

  void barrier(Builder &B) const {
    constexpr unsigned LocalFence = 1;
    if (IsPTX)
      B.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all,
                        B.getInt32(0));
    else
      callBuiltIn(B, "_Z7barrierj", B.getVoidTy(), LocalFence);
  }

  /// PoCL gives each block a copy only if the name starts as clang's would.
  Value *sharedMemory(const Function &F, int64_t Bytes) {
    Type *T = ArrayType::get(Type::getInt8Ty(M.getContext()), Bytes);
    auto *Room = new GlobalVariable(
        M, T, /*isConstant=*/false, GlobalValue::InternalLinkage,
        UndefValue::get(T), F.getName() + ".shared" + Twine(M.global_size()),
        nullptr, GlobalValue::NotThreadLocal, SharedSpace);
    Room->setAlignment(Align(16));
    return Room;
  }

  Module &M;
  const BoundScop &Modelled;
  const loopir::Program &P;
  const loopir::Kernel &K;
  bool IsPTX;
  std::vector<const loopir::View *> Views;
  std::set<loopir::BufferId> Written;
};

} // namespace

Result<DeviceCode> compileKernels(const BoundScop &Modelled,
                                  const loopir::Program &P, bool Fuses,
                                  const Options &Opts) {
  Module M("kernels", Modelled.IR.Types.front()->getContext());
  M.setTargetTriple(kernelTriple(Opts));
  M.setDataLayout(M.getTargetTriple().computeDataLayout());
  DeviceCode Code;
  std::vector<Function *> Functions;
  size_t MostArguments = 0;
  forEachStmt(P.Body, [&](const loopir::Stmt &S) {
    if (const auto *K = S.as<loopir::Kernel>()) {
      KernelEmitter Own(M, Modelled, P, *K);
      Functions.push_back(Own.run(Functions.size(), Opts));
      for (const Instruction &I : instructions(Functions.back()))
        Code.Needs |= featuresNeededBy(I);
      adaptOperations(*Functions.back(), Fuses);
      MostArguments = std::max(MostArguments, Functions.back()->arg_size() - 1);
      Code.Kernels.push_back(std::move(Own.Arguments));
    }
  });
  if (Functions.size() > PollyGpuMostKernels ||
      MostArguments > PollyGpuMostArguments)
    return Reason{
        ReasonKind::LimitExceeded,
        formatv("it needs more than {0} kernels, or one with more than {1} "
                "arguments",
                int(PollyGpuMostKernels), int(PollyGpuMostArguments))};
  if (std::optional<Reason> Why = verifyNewCode(Functions))
    return *Why;
  Result<std::string> Image = generateKernels(M, Opts, Code.Dump);
  if (!Image)
    return Image.reason();
  Code.Image = std::move(*Image);
  return Code;
}

} // namespace polly
