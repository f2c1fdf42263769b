#include "python/native/Contraction.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace polly_jit {

namespace {

/// What an instruction has become. One that was merged with another is neither.
struct Selection {
  bool IsFused = false, IsRounded = false;
};
struct Selections : DenseMap<const Instruction *, Selection> {
  unsigned FusedCount = 0;
};

bool isFused(StringRef Opcode) {
  return Opcode.starts_with("VFM") || Opcode.starts_with("VFNM");
}

/// Traces machine instructions back to \p ByLine.
struct SelectionReader : MachineFunctionPass {
  static inline char ID = 0;
  ArrayRef<const Instruction *> ByLine;
  Selections &Found;

  SelectionReader(ArrayRef<const Instruction *> ByLine, Selections &Found)
      : MachineFunctionPass(ID), ByLine(ByLine), Found(Found) {}

  bool runOnMachineFunction(MachineFunction &F) override {
    for (const MachineBasicBlock &Block : F) {
      for (const MachineInstr &I : Block) {
        StringRef Name =
            F.getSubtarget().getInstrInfo()->getName(I.getOpcode());
        const Instruction *Source =
            ByLine[I.getDebugLoc() ? I.getDebugLoc().getLine() : 0];
        Found.FusedCount += isFused(Name);
        if (isFused(Name))
          Found[Source].IsFused = true;
        else if (is_contained({"VADD", "VSUB", "VMUL", "VHAD"},
                              Name.take_front(4)))
          Found[Source].IsRounded = true;
      }
    }
    return false;
  }
};

/// The generator has too many rules to foretell: it splits blocks, merges equal
/// products and moves signs. So it runs on a copy, with a line for each
/// instruction.
Selections selectInstructions(const Module &M, TargetMachine &Machine) {
  std::unique_ptr<Module> Copy = CloneModule(M);
  DIBuilder Debug(*Copy);
  DIFile *File = Debug.createFile("kernel", "");
  Debug.createCompileUnit(dwarf::DW_LANG_C, File, "", true, "", 0);
  std::vector<const Instruction *> ByLine{nullptr};
  for (auto [F, Twin] : zip(M, *Copy)) {
    if (F.isDeclaration())
      continue;
    DISubprogram *Scope = Debug.createFunction(
        File, F.getName(), "", File, 0, Debug.createSubroutineType({}), 0,
        DINode::FlagZero, DISubprogram::SPFlagDefinition);
    Twin.setSubprogram(Scope);
    for (auto [I, Own] : zip(instructions(F), instructions(Twin))) {
      Own.setDebugLoc(DILocation::get(M.getContext(), ByLine.size(), 0, Scope));
      ByLine.push_back(&I);
    }
  }
  Debug.finalize();

  Selections Found;
  legacy::PassManager Passes;
  TargetPassConfig *Config = Machine.createPassConfig(Passes);
  Config->setDisableVerify(true);
  Passes.add(Config);
  Passes.add(new MachineModuleInfoWrapperPass(&Machine));
  Passes.add(
      createTargetTransformInfoWrapperPass(Machine.getTargetIRAnalysis()));
  Config->addISelPasses();
  Config->setInitialized();
  Passes.add(new SelectionReader(ByLine, Found));
  Passes.run(*Copy);
  return Found;
}

/// Nothing if the file cannot be read.
std::optional<unsigned> fusedCount(MemoryBufferRef Bytes,
                                   const TargetMachine &Machine) {
  static const bool HasReader = !InitializeNativeTargetDisassembler();
  auto File = expectedToOptional(object::ObjectFile::createObjectFile(Bytes));
  if (!HasReader || !File)
    return std::nullopt;
  MCContext Context(Machine.getTargetTriple(), Machine.getMCAsmInfo(),
                    Machine.getMCRegisterInfo(), Machine.getMCSubtargetInfo());
  std::unique_ptr<MCDisassembler> Reader(
      Machine.getTarget().createMCDisassembler(*Machine.getMCSubtargetInfo(),
                                               Context));
  unsigned Count = 0;
  for (const object::SectionRef &Section : (*File)->sections()) {
    if (!Section.isText())
      continue;
    ArrayRef<uint8_t> Code = arrayRefFromStringRef(
        expectedToOptional(Section.getContents()).value_or(""));
    for (uint64_t Size = 0; !Code.empty(); Code = Code.drop_front(Size)) {
      MCInst I;
      if (!Reader->getInstruction(I, Size, Code, 0, nulls()))
        return std::nullopt;
      Count += isFused(Machine.getMCInstrInfo()->getName(I.getOpcode()));
    }
  }
  return Count;
}

/// Whether \p I may do nothing, depending on a choice. The generator then skips
/// it under a mask, and so keeps a denormal, but only in some forms.
bool mayBeIdentity(const Instruction &I) {
  using namespace PatternMatch;
  bool IsProduct = !isSum(I);
  return isa<BinaryOperator>(I) && any_of(I.operands(), [&](const Use &Own) {
           return isa<SelectInst, PHINode>(Own) &&
                  any_of(cast<User>(Own)->operands(), [&](Value *Choice) {
                    const APFloat *Known;
                    if (!match(Choice, m_APFloat(Known)))
                      return false;
                    if (IsProduct)
                      return abs(*Known).isExactlyValue(1);
                    return I.getOpcode() == Instruction::FAdd
                               ? Known->isNegZero()
                               : Known->isZero();
                  });
         });
}

constexpr StringLiteral HiddenPrefix = "polly_jit.hidden";

Value *hide(Value *Float, Instruction *Before) {
  Type *T = Float->getType();
  std::string Name = HiddenPrefix.str();
  raw_string_ostream(Name) << '.' << *T;
  FunctionCallee Hider = Before->getModule()->getOrInsertFunction(Name, T, T);
  auto *F = cast<Function>(Hider.getCallee());
  F->setDoesNotAccessMemory();
  F->setDoesNotThrow();
  F->setWillReturn();
  F->setSpeculatable();
  return IRBuilder<>(Before).CreateCall(Hider, Float);
}

/// LLVM would drop `x * 1`, which flushes a denormal, and turn `pow(x, 2)` into
/// a product. So it must learn no more of a float than XLA's passes knew.
void hideFloats(Function &F) {
  for (Instruction *I : to_vector(make_pointer_range(instructions(F)))) {
    if (!I->getType()->isFPOrFPVectorTy())
      continue;
    if (isa<LoadInst, CastInst>(I)) {
      Value *Hidden = hide(I, I->getNextNode());
      I->replaceUsesWithIf(Hidden,
                           [&](Use &U) { return U.getUser() != Hidden; });
    } else if (auto *Call = dyn_cast<CallInst>(I)) {
      for (Use &Argument : Call->args())
        if (Argument->getType() == I->getType() &&
            isa<SelectInst, PHINode>(Argument))
          Argument = hide(Argument, I);
    }
  }
}

} // namespace

PreservedAnalyses RevealFloatsPass::run(Function &F,
                                        FunctionAnalysisManager &) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || !Call->getCalledOperand()->getName().starts_with(HiddenPrefix))
      continue;
    Value *Float = Call->getArgOperand(0);
    // The code generator folds constants too.
    if (isa<Constant>(Float) ||
        (isa<SelectInst, InsertElementInst, ShuffleVectorInst>(Float) &&
         any_of(cast<User>(Float)->operands(), IsaPred<Constant>)))
      Float = IRBuilder<>(Call).CreateArithmeticFence(Float, Float->getType());
    Call->replaceAllUsesWith(Float);
    Call->eraseFromParent();
  }
  return PreservedAnalyses::none();
}

bool isSum(const Instruction &I) {
  return I.getOpcode() == Instruction::FAdd ||
         I.getOpcode() == Instruction::FSub;
}

Error unclearBits() {
  return createStringError("XLA's compiler decides the bits of its floats");
}

Expected<Fusions> traceFusions(Module &M, MemoryBufferRef Object,
                               TargetMachine &Machine) {
  if (!Machine.getTargetTriple().isX86() ||
      !Machine.getMCSubtargetInfo()->checkFeatures("+fma"))
    return unclearBits();
  SmallVector<Instruction *> Sums;
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      if (I.getType()->getScalarType()->is16bitFPTy() ||
          (isa<FPMathOperator>(I) && I.getFastMathFlags().any()))
        return unclearBits();
      if (isSum(I))
        Sums.push_back(&I);
    }
  }

  Fusions Fused;
  std::optional<unsigned> Count = fusedCount(Object, Machine);
  if (Count == 0U)
    return Fused;
  Selections Found = selectInstructions(M, Machine);
  // XLA's generator is of another version of LLVM.
  if (Count != Found.FusedCount)
    return unclearBits();
  for (auto [I, Own] : Found)
    if (Own.IsFused && !(I && (isSum(*I) || isa<IntrinsicInst>(I))))
      return unclearBits();
  for (Instruction *Sum : Sums) {
    SmallVector<unsigned, 2> Vanished;
    for (unsigned Side : {0, 1})
      if (auto *Product = dyn_cast<Instruction>(Sum->getOperand(Side));
          Product && Product->getOpcode() == Instruction::FMul &&
          !Found.lookup(Product).IsRounded)
        Vanished.push_back(Side);
    Selection Own = Found.lookup(Sum);
    if (Own.IsFused ? Own.IsRounded || Vanished.size() != 1
                    : !Own.IsRounded && !Vanished.empty())
      return unclearBits();
    if (Own.IsFused)
      Fused[Sum] = Vanished[0];
  }
  return Fused;
}

void fuse(const Fusions &Sums) {
  for (auto [Sum, Side] : Sums) {
    auto *Product = cast<Instruction>(Sum->getOperand(Side));
    IRBuilder<> B(Sum);
    Value *Factor = Product->getOperand(0), *Term = Sum->getOperand(1 - Side);
    if (Sum->getOpcode() == Instruction::FSub) {
      Value *&Negated = Side == 0 ? Term : Factor;
      Negated = B.CreateFNeg(Negated);
    }
    Sum->replaceAllUsesWith(B.CreateFMA(Factor, Product->getOperand(1), Term));
    Sum->eraseFromParent();
  }
}

Error pinContraction(Module &M, MemoryBufferRef Object,
                     TargetMachine &Machine) {
  for (Function &F : M)
    if (any_of(instructions(F), mayBeIdentity))
      return unclearBits();
  Expected<Fusions> Fused = traceFusions(M, Object, Machine);
  if (!Fused)
    return Fused.takeError();
  fuse(*Fused);
  for (Function &F : M)
    hideFloats(F);
  return Error::success();
}

} // namespace polly_jit
