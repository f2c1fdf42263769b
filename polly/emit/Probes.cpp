#include "polly/emit/Probes.h"

#include "polly/emit/Version.h"
#include "polly/extract/Library.h"
#include "polly/extract/Markers.h"
#include "polly/model/Dispatch.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace polly {

namespace {
/// In the order in which a region's counters are printed.
enum class Counter : uint8_t {
  FastCalls,
  FastTime,
  OriginalCalls,
  OriginalTime,
  Refusals,
  Math,
  Measurements,
  AloneCalls,
  AloneTime
};
} // namespace

/// On a counter that is not printed yet: its region, its kind and its text.
constexpr const char *CounterMetadata = "polly.monitor";

static void print(Builder &B, StringRef Format, ArrayRef<Value *> Values) {
  constexpr unsigned StandardError = 2;
  SmallVector<Value *> Arguments{B.getInt32(StandardError),
                                 B.CreateGlobalString(Format, "polly.format")};
  Arguments.append(Values.begin(), Values.end());
  FunctionType *Type = FunctionType::get(
      B.getInt32Ty(), {B.getInt32Ty(), B.getPtrTy()}, /*isVarArg=*/true);
  B.keepingErrno([&] { B.CreateCall(B.external("dprintf", Type), Arguments); });
}

/// A user's text is always an argument, never part of a format.
static Value *text(IRBuilder<> &B, StringRef Text) {
  return B.CreateGlobalString(Text, "polly.text");
}

static void label(GlobalVariable &Own, StringRef Title, Counter Kind,
                  StringRef Text) {
  LLVMContext &Context = Own.getContext();
  Constant *Number =
      ConstantInt::get(Type::getInt8Ty(Context), static_cast<uint8_t>(Kind));
  Own.setMetadata(CounterMetadata,
                  MDNode::get(Context, {MDString::get(Context, Title),
                                        ConstantAsMetadata::get(Number),
                                        MDString::get(Context, Text)}));
}

static void count(Builder &B, StringRef Title, Counter Kind, Value *Amount,
                  StringRef Text = "") {
  auto *Total = new GlobalVariable(
      B.module(), B.getInt64Ty(), /*isConstant=*/false,
      GlobalValue::InternalLinkage, B.getInt64(0), "polly.counter");
  label(*Total, Title, Kind, Text);
  B.CreateAtomicRMW(AtomicRMWInst::Add, Total, Amount, {},
                    AtomicOrdering::Monotonic);
}

static void count(Emitter &E, Counter Kind, Value *Amount,
                  StringRef Text = "") {
  if (E.Opts.Monitor)
    count(E.B, E.Title, Kind, Amount, Text);
}

bool watchesGuard(const Options &Opts) {
  return Opts.Monitor || Opts.TraceGuards;
}

std::optional<Reason> checkProbes(const Module &M, const Options &Opts) {
  if (watchesGuard(Opts) || Opts.TraceStatements || Opts.TraceAccesses)
    for (StringRef Name : {"dprintf", "clock_gettime"})
      if (!canCallByName(M, Name))
        return Reason{ReasonKind::Excluded,
                      "its counters or traces need '" + Name.str() +
                          "', which has another meaning in this module"};
  if (const GlobalValue *Runs = M.getNamedValue("polly_fast_runs");
      Opts.CountFastRuns && Runs && !isa<GlobalVariable>(Runs))
    return Reason{ReasonKind::Excluded, "'polly_fast_runs' is no variable"};
  return std::nullopt;
}

void probeRefusal(Emitter &E, const std::string &Condition) {
  count(E, Counter::Refusals, E.B.integer(1), Condition);
  if (E.Opts.TraceGuards)
    print(E.B, "polly: %s: the guard failed on: %s\n",
          {text(E.B, E.Title), text(E.B, Condition)});
}

void probeMath(Emitter &E, Value *Happens, const std::string &What) {
  count(E, Counter::Math, E.B.CreateZExt(Happens, E.B.getInt64Ty()), What);
}

void probeFastRun(Emitter &E) {
  Builder &B = E.B;
  count(E, Counter::FastCalls, B.integer(1));
  if (E.Opts.TraceGuards)
    print(B, "polly: %s: the guard passed\n", text(B, E.Title));
  if (!E.Opts.CountFastRuns)
    return;
  auto *Runs = cast<GlobalVariable>(
      B.module().getOrInsertGlobal("polly_fast_runs", B.getInt64Ty()));
  if (Runs->isDeclaration()) {
    Runs->setLinkage(GlobalValue::WeakAnyLinkage);
    Runs->setInitializer(B.getInt64(0));
  }
  B.CreateAtomicRMW(AtomicRMWInst::Add, Runs, B.integer(1), {},
                    AtomicOrdering::Monotonic);
}

void probeOriginalRun(Emitter &E) {
  count(E, Counter::OriginalCalls, E.B.integer(1));
}

void probeTrials(Emitter &E, const Trials &Timing) {
  if (E.Opts.Monitor)
    label(*Timing.table(), E.Title, Counter::Measurements, "");
}

static Value *readClock(Builder &B) {
  unsigned Monotonic = B.module().getTargetTriple().isOSDarwin() ? 6 : 1;
  Type *Int64 = B.getInt64Ty();
  Value *Time = B.local(Int64, 2);
  B.callExternal("clock_gettime", B.getInt32Ty(),
                 {B.getInt32(Monotonic), Time});
  Value *Seconds =
      B.CreateMul(B.CreateLoad(Int64, Time), B.integer(1000000000));
  return B.CreateAdd(Seconds,
                     B.CreateLoad(Int64, B.CreateConstGEP1_32(Int64, Time, 1)));
}

Value *probeClock(Emitter &E) {
  return E.Opts.Monitor ? readClock(E.B) : nullptr;
}

void probeLoop(const Loop &L, const std::string &Title) {
  Builder B(*L.getHeader()->getParent());
  B.SetInsertPoint(L.getLoopPreheader()->getTerminator());
  count(B, Title, Counter::AloneCalls, B.integer(1));
  Value *Start = readClock(B);
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits) {
    if (Exit->isEHPad())
      continue;
    B.SetInsertPoint(Exit->getFirstInsertionPt());
    count(B, Title, Counter::AloneTime, B.CreateSub(readClock(B), Start));
  }
}

void probeTimeSince(Emitter &E, Value *Start, bool IsFast) {
  if (Start)
    count(E, IsFast ? Counter::FastTime : Counter::OriginalTime,
          E.B.CreateSub(probeClock(E), Start));
}

void printTrace(Emitter &E, StringRef Label, ArrayRef<Expr> Numbers,
                Value *Data) {
  Builder &B = E.B;
  SmallVector<Value *> Values{text(B, Label)};
  for (const Expr &Number : Numbers)
    Values.push_back(E.integer(Number));
  std::string List = join(SmallVector<StringRef>(Numbers.size(), "%lld"), ", ");
  if (!Data)
    return print(B, "%s(" + List + ")\n", Values);
  const char *Conversion = "%p";
  if (Data->getType()->isFloatingPointTy()) {
    Conversion = "%.17g";
    Data = B.CreateFPExt(Data, B.getDoubleTy());
  } else if (Data->getType()->isIntegerTy()) {
    Conversion = "%lld";
    Data =
        B.CreateIntCast(Data, B.getInt64Ty(), !Data->getType()->isIntegerTy(1));
  }
  Values.push_back(Data);
  print(B, "%s[" + List + "] = " + Conversion + "\n", Values);
}

static void printFindings(Builder &B, const Trials::Findings &Found) {
  print(B, "    measured at %lld iterations:", Found.Work);
  for (auto [Version, Cost] : enumerate(Found.Cycles)) {
    std::string Name = Version == 0 ? "original" : "version " + utostr(Version);
    Value *Cycles =
        B.CreateUDiv(B.CreateMul(Cost, Found.Work), B.integer(WorkUnit));
    Value *Mark =
        B.CreateSelect(B.CreateICmpEQ(Found.Chosen, B.getInt64(Version)),
                       text(B, " (chosen)"), text(B, ""));
    Value *End = text(B, Version + 1 < Found.Cycles.size() ? "," : "\n");
    B.ifThen(
        B.CreateIsNull(Cost),
        [&] { print(B, " " + Name + " not tried%s", End); },
        [&] {
          print(B, " " + Name + " %lld cycles%s%s", {Cycles, Mark, End});
        });
  }
}

static Counter kindOf(const GlobalVariable *Total) {
  return static_cast<Counter>(
      mdconst::extract<ConstantInt>(
          Total->getMetadata(CounterMetadata)->getOperand(1))
          ->getZExtValue());
}

static void printRegion(Builder &B, StringRef Title,
                        ArrayRef<GlobalVariable *> Counters) {
  auto Read = [&](GlobalVariable *Total) {
    return B.CreateLoad(B.getInt64Ty(), Total);
  };
  auto Sum = [&](Counter Kind) {
    // LLVM removes the counter of a path that it proves dead.
    Value *All = B.integer(0);
    for (GlobalVariable *Total : Counters)
      if (kindOf(Total) == Kind)
        All = B.CreateAdd(All, Read(Total));
    return All;
  };
  auto Milliseconds = [&](Counter Kind) {
    return B.CreateFDiv(B.CreateSIToFP(Sum(Kind), B.getDoubleTy()),
                        ConstantFP::get(B.getDoubleTy(), 1e6));
  };
  Value *Alone = Sum(Counter::AloneCalls);
  if (!isa<Constant>(Alone))
    B.ifThen(B.CreateIsNotNull(Alone), [&] {
      print(B, "polly: %s\n  left alone: %lld calls, %.3f ms\n",
            {text(B, Title), Alone, Milliseconds(Counter::AloneTime)});
    });
  if (any_of(Counters, [&](GlobalVariable *Total) {
        return kindOf(Total) < Counter::AloneCalls;
      }))
    print(B,
          "polly: %s\n  fast version: %lld calls, %.3f ms\n  original: %lld "
          "calls, %.3f ms\n",
          {text(B, Title), Sum(Counter::FastCalls),
           Milliseconds(Counter::FastTime), Sum(Counter::OriginalCalls),
           Milliseconds(Counter::OriginalTime)});
  for (GlobalVariable *Total : Counters) {
    bool IsRefusal = kindOf(Total) == Counter::Refusals;
    if (IsRefusal || kindOf(Total) == Counter::Math) {
      Value *Calls = Read(Total);
      StringRef Condition =
          cast<MDString>(Total->getMetadata(CounterMetadata)->getOperand(2))
              ->getString();
      B.ifThen(B.CreateIsNotNull(Calls), [&] {
        print(B,
              IsRefusal ? "    %lld calls failed on: %s\n"
                        : "    %lld calls %s\n",
              {Calls, text(B, Condition)});
      });
    }
  }
  for (GlobalVariable *Total : Counters) {
    if (kindOf(Total) == Counter::Measurements)
      Trials::forEachClass(B, Total, [&](const Trials::Findings &Found) {
        printFindings(B, Found);
      });
    Total->setMetadata(CounterMetadata, nullptr);
  }
}

static void exportTimes(Module &M) {
  for (GlobalVariable &Total : M.globals()) {
    const MDNode *About = Total.getMetadata(CounterMetadata);
    if (!About)
      continue;
    if (is_contained(
            {Counter::FastTime, Counter::OriginalTime, Counter::AloneTime},
            kindOf(&Total))) {
      StringRef Place = cast<MDString>(About->getOperand(0))
                            ->getString()
                            .split(": in ")
                            .first;
      auto *Shared = cast<GlobalVariable>(M.getOrInsertGlobal(
          ("polly.time." + Place).str(), Total.getValueType()));
      Shared->setLinkage(GlobalValue::WeakAnyLinkage);
      Shared->setInitializer(Total.getInitializer());
      Total.replaceAllUsesWith(Shared);
    }
    Total.setMetadata(CounterMetadata, nullptr);
  }
}

bool addCounterPrinter(Module &M) {
  MapVector<StringRef, SmallVector<GlobalVariable *>> ByRegion;
  for (GlobalVariable &Global : M.globals())
    if (MDNode *About = Global.getMetadata(CounterMetadata))
      ByRegion[cast<MDString>(About->getOperand(0))->getString()].push_back(
          &Global);
  if (ByRegion.empty())
    return false;
  if (M.getNamedMetadata(ExportedTimesMetadata)) {
    exportTimes(M);
    return true;
  }
  Function *Printer = Function::Create(
      FunctionType::get(Type::getVoidTy(M.getContext()), false),
      Function::InternalLinkage, "polly.counters.print", M);
  Builder B(*Printer);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Printer));
  for (const auto &[Title, Counters] : ByRegion)
    printRegion(B, Title, Counters);
  B.CreateRetVoid();
  constexpr int Ordinary = 65535;
  appendToGlobalDtors(M, Printer, Ordinary);
  return true;
}

} // namespace polly
