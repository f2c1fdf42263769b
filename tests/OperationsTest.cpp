// Walks LLVM's opcodes and intrinsics.

#include "polly/RegisterPasses.h"
#include "polly/ScopInfo.h"
#include "polly/extract/LLVMVersions.h"
#include "polly/extract/PassSetup.h"
#include "tests/ColumnSums.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace polly {

namespace {

constexpr int64_t Size = 37;

/// A function that applies one operation to elements, column by column.
struct Case {
  std::string Name;
  Function *Nest;
  Type *Result;
  SmallVector<Type *, 4> Operands;
};

/// Operand N is read from array N, and the result stored to the last.
class Cases {
public:
  Cases() {
    M->setTargetTriple(Triple(sys::getProcessTriple()));
    for (unsigned Opcode = 1; Opcode < Instruction::OtherOpsEnd; ++Opcode)
      addInstruction(Opcode);
    std::vector<FunctionType *> Signatures = signatures();
    for (Intrinsic::ID ID = 1; ID < Intrinsic::num_intrinsics; ++ID)
      addIntrinsic(ID, Signatures);
  }

  LLVMContext Context;
  std::unique_ptr<Module> M = std::make_unique<Module>("operations", Context);
  std::vector<Case> All;
  /// Those that no nest of scalars can hold.
  std::set<std::string> OtherOpcodes;

private:
  void add(const Twine &Name, Type *Result, ArrayRef<Type *> Operands,
           function_ref<Value *(ArrayRef<Value *>)> Apply) {
    Function *F = Function::Create(
        FunctionType::get(B.getVoidTy(), {Pointer}, false),
        Function::ExternalLinkage, "nest" + Twine(All.size()), *M);
    B.SetInsertPoint(BasicBlock::Create(Context, "", F));
    loop([&](Value *Column) {
      loop([&](Value *Row) {
        Value *Place = B.CreateAdd(B.CreateMul(Row, B.getInt64(Size)), Column);
        auto Element = [&](Type *T, size_t Array) {
          return B.CreateGEP(
              T, B.CreateConstGEP1_64(Long, F->getArg(0), Array * Size * Size),
              Place);
        };
        SmallVector<Value *, 4> Values;
        for (Type *T : Operands)
          Values.push_back(T == Bool
                               ? B.CreateIsNotNull(B.CreateLoad(
                                     Byte, Element(Byte, Values.size())))
                               : B.CreateLoad(T, Element(T, Values.size())));
        Value *Outcome = Apply(Values);
        if (Result->isVoidTy())
          Outcome = Place;
        if (Result == Bool)
          Outcome = B.CreateZExt(Outcome, Byte);
        B.CreateStore(Outcome, Element(Outcome->getType(), 4));
      });
    });
    B.CreateRetVoid();
    // An intrinsic may have rules beyond its signature.
    if (verifyFunction(*F))
      return F->eraseFromParent();
    All.push_back({Name.str(), F, Result, to_vector<4>(Operands)});
  }

  void loop(function_ref<void(Value *)> Body) {
    BasicBlock *Before = B.GetInsertBlock();
    BasicBlock *Header = BasicBlock::Create(Context, "", Before->getParent());
    B.CreateBr(Header);
    B.SetInsertPoint(Header);
    PHINode *Counter = B.CreatePHI(Long, 2);
    Body(Counter);
    Value *Next = B.CreateNSWAdd(Counter, B.getInt64(1));
    Counter->addIncoming(B.getInt64(0), Before);
    Counter->addIncoming(Next, B.GetInsertBlock());
    BasicBlock *After = BasicBlock::Create(Context, "", Before->getParent());
    B.CreateCondBr(B.CreateICmpSLT(Next, B.getInt64(Size)), Header, After);
    B.SetInsertPoint(After);
  }

  void addInstruction(unsigned Opcode) {
    const char *Name = Instruction::getOpcodeName(Opcode);
    size_t Before = All.size();
    for (Type *T : {Byte, Int, Long, Float, Double, Pointer}) {
      bool IsFloat = T->isFloatingPointTy();
      if (Instruction::isBinaryOp(Opcode) && T != Pointer &&
          IsFloat == (*Name == 'f'))
        add(Name, T, {T, T},
            [&](ArrayRef<Value *> V) { return B.CreateNAryOp(Opcode, V); });
      if (Instruction::isUnaryOp(Opcode) && IsFloat)
        add(Name, T, T,
            [&](ArrayRef<Value *> V) { return B.CreateNAryOp(Opcode, V); });
      if (Opcode == (IsFloat ? Instruction::FCmp : Instruction::ICmp))
        add(Name, Bool, {T, T}, [&](ArrayRef<Value *> V) {
          return B.CreateCmp(IsFloat ? CmpInst::FCMP_OLT : CmpInst::ICMP_ULT,
                             V[0], V[1]);
        });
      if (Opcode == Instruction::Select)
        add(Name, T, {Bool, T, T}, [&](ArrayRef<Value *> V) {
          return B.CreateSelect(V[0], V[1], V[2]);
        });
      if (Opcode == Instruction::Freeze)
        add(Name, T, T,
            [&](ArrayRef<Value *> V) { return B.CreateFreeze(V[0]); });
      if (Opcode == Instruction::GetElementPtr)
        add(Name, Pointer, {Pointer, Int},
            [&](ArrayRef<Value *> V) { return B.CreateGEP(T, V[0], V[1]); });
      auto Cast = static_cast<Instruction::CastOps>(Opcode);
      for (Type *To : {Int, Long, Float, Double, Pointer})
        if (Instruction::isCast(Opcode) && To != T &&
            CastInst::castIsValid(Cast, T, To))
          add(Name, To, T, [&](ArrayRef<Value *> V) {
            return B.CreateCast(Cast, V[0], To);
          });
    }
    if (All.size() == Before)
      OtherOpcodes.insert(Name);
  }

  /// Of up to three operands of one type, and perhaps one of another.
  std::vector<FunctionType *> signatures() {
    SetVector<FunctionType *> Found;
    for (Type *T : {Int, Double, Float, Long, Pointer})
      for (Type *Result : {T, Int, Long, Bool, Pointer, B.getVoidTy()})
        for (unsigned Count = 0; Count <= 3; ++Count)
          for (Type *Last : {T, Int, Long, Bool}) {
            SmallVector<Type *, 4> Operands(Count, T);
            Found.insert(FunctionType::get(Result, Operands, false));
            Operands.push_back(Last);
            Found.insert(FunctionType::get(Result, Operands, false));
          }
    return {Found.begin(), Found.end()};
  }

  void addIntrinsic(Intrinsic::ID ID, ArrayRef<FunctionType *> Signatures) {
    constexpr unsigned MostSignatures = 3;
    size_t Before = All.size();
    for (FunctionType *Signature : Signatures) {
      SmallVector<Type *> Overloads;
      if (All.size() - Before ==
              (Intrinsic::isTargetIntrinsic(ID) ? 1 : MostSignatures) ||
          !fitsIntrinsic(ID, Signature, Overloads))
        continue;
      Function *Callee =
          Intrinsic::getOrInsertDeclaration(M.get(), ID, Overloads);
      if (Callee->isVarArg() || isUnfitForLLVM(Callee->getName()))
        continue;
      add(Callee->getName(), Signature->getReturnType(), Signature->params(),
          [&](ArrayRef<Value *> V) {
            SmallVector<Value *, 4> Arguments(V);
            for (auto [Place, Argument] : enumerate(Arguments))
              if (Callee->hasParamAttribute(Place, Attribute::ImmArg))
                Argument = Constant::getNullValue(Argument->getType());
            return B.CreateCall(Callee, Arguments);
          });
    }
  }

  /// LLVM's own verifier or back end takes more for granted of these.
  static bool isUnfitForLLVM(StringRef Name) {
    static const Regex Unfit(
        R"(^llvm\.(coro|experimental\.(gc|vector)|vp|matrix|vector|masked)\.|)"
        R"(^llvm\.(lr(int|ound)\.i1|llr(int|ound)\.i(1|32))\.|(powi|ldexp).*\.i(1|64)$)");
    return Unfit.match(Name);
  }

  Module OfTypes{"types", Context};
  IRBuilder<> B{scopeForBuilder(OfTypes)};
  Type *Bool = B.getInt1Ty(), *Byte = B.getInt8Ty(), *Int = B.getInt32Ty(),
       *Long = B.getInt64Ty(), *Float = B.getFloatTy(),
       *Double = B.getDoubleTy(), *Pointer = B.getPtrTy();
};

/// Runs the nest on operands for which every operation is defined.
std::vector<int64_t> run(Jit &Code, const Case &C, const std::string &Name) {
  std::vector<int64_t> Memory(5 * Size * Size);
  for (auto [Array, T] : enumerate(C.Operands)) {
    void *Start = &Memory[Array * Size * Size];
    for (size_t Place = 0; Place < Size * Size; ++Place) {
      auto Number =
          static_cast<int64_t>((Place * (2 * Array + 3) + Array) % 7) +
          !T->isIntegerTy(1);
      double Fraction = static_cast<double>(Number) * 0.37;
      if (T->isDoubleTy())
        static_cast<double *>(Start)[Place] = Fraction;
      else if (T->isFloatTy())
        static_cast<float *>(Start)[Place] = static_cast<float>(Fraction);
      else if (T->isIntegerTy(32))
        static_cast<int32_t *>(Start)[Place] = static_cast<int32_t>(Number);
      else if (T->isIntegerTy(8) || T->isIntegerTy(1))
        static_cast<int8_t *>(Start)[Place] = static_cast<int8_t>(Number);
      else
        static_cast<int64_t *>(Start)[Place] = Number;
    }
  }
  reinterpret_cast<void (*)(int64_t *)>(*Code.lookup(Name))(Memory.data());
  return Memory;
}

/// The verdict of each nest, without running any other pass.
std::map<std::string, std::optional<Reason>> verdictsOf(Module &M) {
  PassSetup Setup(M.getContext());
  registerPollyPasses(Setup.PB, Options());
  Setup.complete();
  FunctionAnalysisManager &Functions = Setup.Functions;
  std::map<std::string, std::optional<Reason>> Verdicts;
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (F->isDeclaration())
      continue;
    const ScopInfo &Info = Functions.getResult<ScopInfoAnalysis>(*F);
    std::optional<Reason> &Own = Verdicts[F->getName().str()];
    if (!Info.Refusals.empty())
      Own = Info.Refusals.front().Why;
    Functions.clear(*F, F->getName());
  }
  return Verdicts;
}

TEST(Operations, EachIsRefusedWithAReasonOrGivesTheSameResult) {
  Cases Own;
  std::map<std::string, std::optional<Reason>> Verdicts = verdictsOf(*Own.M);
  std::vector<std::pair<Case, std::string>> Accepted;
  size_t Refused = 0;
  for (const Case &C : Own.All) {
    const std::optional<Reason> &Why = Verdicts.at(C.Nest->getName().str());
    if (Why) {
      // The saved stack pointer is fine where only its restoring uses it.
      EXPECT_THAT(Why->Message, testing::HasSubstr(C.Name == "llvm.stacksave.p0"
                                                       ? "a buffer"
                                                       : "'" + C.Name + "'"));
      ++Refused;
    }
    // An assumption or a copy is not defined for every operand.
    if (Why || C.Result->isVoidTy())
      C.Nest->eraseFromParent();
    else
      Accepted.emplace_back(C, C.Nest->getName());
  }
  for (Function &F : make_early_inc_range(*Own.M))
    if (F.isDeclaration() && F.use_empty())
      F.eraseFromParent();

  std::unique_ptr<Jit> Plain = *Jit::create({});
  std::unique_ptr<Module> Copy = CloneModule(*Own.M);
  for (Function &F : *Copy)
    if (!F.isDeclaration())
      for (Attribute::AttrKind Kind :
           {Attribute::NoInline, Attribute::OptimizeNone})
        F.addFnAttr(Kind);
  ASSERT_EQ(Plain->addModule(*Copy), absl::OkStatus());
  std::set<std::string> Ran;
  for (const char *Form :
       {"-polly-vectorizer=none", "-polly-prevect-width=4"}) {
    JitConfig Config;
    Config.ClOpts = {"-polly", "-polly-process-unprofitable",
                     "-polly-count-fast-runs", Form};
    std::unique_ptr<Jit> Fast = *Jit::create(Config);
    ASSERT_EQ(Fast->addModule(*CloneModule(*Own.M)), absl::OkStatus());
    for (const auto &[C, Name] : Accepted) {
      uint64_t Before = Fast->fastRuns();
      EXPECT_TRUE(run(*Fast, C, Name) == run(*Plain, C, Name))
          << C.Name << " " << Form;
      EXPECT_EQ(Fast->fastRuns(), Before + 1) << C.Name << " " << Form;
      Ran.insert(C.Name);
    }
  }
  std::cout << Accepted.size() << " ran, and " << Refused << " were refused\n";
  EXPECT_THAT(Ran, testing::IsSupersetOf({"frem", "udiv", "llvm.scmp.i32.i32",
                                          "llvm.pow.f64", "llvm.is.fpclass.f64",
                                          "llvm.fshl.i32"}));
  EXPECT_GT(Refused, 1000U);
  // A new opcode of LLVM's shows here. These two are only in LLVM 24.
  Own.OtherOpcodes.erase("bitextract");
  Own.OtherOpcodes.erase("bitinsert");
  EXPECT_THAT(Own.OtherOpcodes,
              testing::UnorderedElementsAre(
                  "ret", "br", "switch", "indirectbr", "invoke", "resume",
                  "unreachable", "cleanupret", "catchret", "catchswitch",
                  "callbr", "alloca", "load", "store", "fence", "cmpxchg",
                  "atomicrmw", "addrspacecast", "cleanuppad", "catchpad", "phi",
                  "call", "<Invalid operator> ", "va_arg", "extractelement",
                  "insertelement", "shufflevector", "extractvalue",
                  "insertvalue", "landingpad"));
}

TEST(Operations, OtherInstructionsAreRefusedWithAReason) {
  for (auto [Instruction, Message] :
       {std::pair("fence seq_cst", "atomic"),
        {"%x = cmpxchg ptr %to, i32 0, i32 1 monotonic monotonic", "atomic"},
        {"%x = atomicrmw add ptr %to, i32 1 monotonic", "atomic"},
        {"%x = addrspacecast ptr %to to ptr addrspace(1)", "'addrspacecast'"},
        {"%x = va_arg ptr %to, i32", "'va_arg'"},
        {"%x = extractelement <2 x i8> <i8 1, i8 2>, i64 %j",
         "'extractelement'"},
        {"%x = insertelement <2 x i64> poison, i64 %j, i64 0",
         "'insertelement'"},
        {"%x = shufflevector <2 x i8> poison, <2 x i8> poison, <2 x i32> "
         "poison",
         "'shufflevector'"},
        {"%x = extractvalue { i8 } poison, 0", "'extractvalue'"},
        {"%x = insertvalue { i64 } poison, i64 %j, 0", "'insertvalue'"},
        {"%x = call ptr @llvm.returnaddress(i32 0)",
         "depends on the stack frame"},
        {"%x = call i32 asm \"\", \"=r\"()", "not known"}}) {
    std::string IR = ColumnSums;
    IR.insert(IR.find("  store double"), Instruction + std::string("\n"));
    LLVMContext Context;
    SMDiagnostic Problem;
    std::unique_ptr<Module> M = parseAssemblyString(IR, Problem, Context);
    ASSERT_TRUE(M) << Problem.getMessage().str();
    EXPECT_THAT(verdictsOf(*M)["sums"].value_or(Reason()).Message,
                testing::HasSubstr(Message));
  }
}

} // namespace

} // namespace polly
