#include "polly/runtime/Trials.h"

#include "polly/model/Dispatch.h"
#include "polly/runtime/Stripes.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polly {
namespace {

constexpr int64_t ClassBits = 6, Classes = 1 << ClassBits;
/// One call is timed in about this many cycles. A shorter one is cold when it
/// first runs.
constexpr int64_t SampleCycles = 1 << 14;
/// A version gets its first trial once the time spent is this many times what
/// the trial may lose, and each later one at the second figure.
constexpr int64_t FirstPatience = 50, LaterPatience = 400;
/// A trial is taken to lose at least this much, and a sixteenth of a call.
constexpr int64_t ColdCycles = 1000;
constexpr int64_t LongestTrial = 4;
/// The cost of a version that has not run, over that of the chosen one. Each
/// further one waits longer.
constexpr int64_t UnknownCost = 3;
/// A class takes the place of another at one call in 2^this.
constexpr int64_t EvictionBits = 10;

/// The words of a class. Then come two for each version: its cycles for
/// WorkUnit, and the time that has been saved up for its next trial.
enum Word : uint8_t {
  Key,
  /// The version for the next call, and for all but trials.
  Next,
  Best,
  /// A call is timed if these bits of a random number are all 0.
  SampleMask,
  /// The calls of the trial that is under way.
  TrialCalls,
  LastWork,
  /// A bit for each version that has been timed.
  Timed,
  HeaderWords
};

enum TicketField : uint8_t { ItsClass, Start, ItsWork, ItsVersion };

class SizeClass {
public:
  SizeClass(Builder &B, Value *Words) : B(B), Words(Words) {}

  Value *get(Value *Place) const {
    LoadInst *Load = B.CreateLoad(B.getInt64Ty(), addressOf(Place));
    Load->setAtomic(AtomicOrdering::Monotonic);
    return Load;
  }
  void set(Value *Place, Value *New) const {
    B.CreateStore(New, addressOf(Place))->setAtomic(AtomicOrdering::Monotonic);
  }
  Value *get(Word Place) const { return get(B.integer(Place)); }
  void set(Word Place, Value *New) const { set(B.integer(Place), New); }

  Value *costOf(Value *Version) const {
    return B.CreateAdd(B.CreateShl(Version, 1), B.integer(HeaderWords));
  }
  Value *savingsOf(Value *Version) const {
    return B.CreateAdd(B.CreateShl(Version, 1), B.integer(HeaderWords + 1));
  }

private:
  Value *addressOf(Value *Place) const {
    return B.CreateGEP(B.getInt64Ty(), Words, Place);
  }

  Builder &B;
  Value *Words;
};

/// The next of a sequence that mostly one thread has to itself. A counter in
/// the class would have all threads fight for its line.
Value *randomBits(Builder &B) {
  constexpr uint64_t Multiplier = 6364136223846793005, Increment = 12345;
  SizeClass State(B, stripeAt(B, "polly.trials.random", ownStripe(B)));
  Value *New = B.CreateAdd(B.CreateMul(State.get(Key), B.getInt64(Multiplier)),
                           B.getInt64(Increment));
  State.set(Key, New);
  return B.CreateLShr(New, 40);
}

/// Takes in the time of one call.
class Recording {
public:
  Recording(Builder &B, Value *Words, Value *Cycles, Value *Work,
            Value *Version)
      : B(B), Class(B, Words), Work(Work), Version(Version) {
    Cost = B.max(B.CreateUDiv(B.CreateMul(Cycles, B.integer(WorkUnit)), Work),
                 B.integer(1));
    Chosen = Class.get(Best);
    ChosenCost = Class.get(Class.costOf(Chosen));
  }

  void emit(unsigned Versions) {
    Class.set(Timed,
              B.CreateOr(Class.get(Timed), B.CreateShl(B.integer(1), Version)));
    Class.set(LastWork, Work);
    B.ifThen(
        B.CreateICmpEQ(Version, Chosen), [&] { saveUp(Versions); },
        [&] { judgeTrial(); });
  }

private:
  Value *cyclesFor(Value *Own) {
    return B.CreateLShr(B.CreateMul(Own, Work), Log2_64(WorkUnit));
  }
  Value *plusShare(Value *Own, unsigned Bits) {
    return B.CreateAdd(Own, B.CreateLShr(Own, Bits));
  }

  /// Of a call at the cost \p Other, times \p Patience.
  Value *priceOf(Value *Other, int64_t Patience) {
    Value *Excess = B.CreateSub(Other, ChosenCost);
    Value *Loss = cyclesFor(B.max(Excess, B.CreateLShr(ChosenCost, 4)));
    return B.CreateMul(B.CreateAdd(Loss, B.integer(ColdCycles)),
                       B.integer(Patience));
  }

  void tryNext(Value *Other, Value *CallsSoFar) {
    Class.set(TrialCalls, CallsSoFar);
    Class.set(SampleMask, B.integer(0));
    Class.set(Next, Other);
  }

  void saveUp(unsigned Versions) {
    // Noise only adds time, so a cost falls at once and rises slowly.
    Value *IsFirst = B.CreateIsNull(ChosenCost);
    Value *Risen = plusShare(B.CreateAdd(ChosenCost, B.integer(1)), 3);
    SaveAndRestore Updated(ChosenCost,
                           B.CreateSelect(IsFirst, Cost, B.min(Cost, Risen)));
    Class.set(Class.costOf(Chosen), ChosenCost);
    Value *Usual = cyclesFor(ChosenCost);
    Value *Spent =
        B.CreateMul(Usual, B.CreateAdd(Class.get(SampleMask), B.integer(1)));
    Value *Bits =
        B.CreateXor(B.CreateBinaryIntrinsic(Intrinsic::ctlz,
                                            B.CreateOr(Usual, 1), B.getTrue()),
                    63);
    Class.set(SampleMask, B.CreateLShr(B.integer(SampleCycles - 1), Bits));
    auto Consider = [&](unsigned Distance) {
      Value *Other = B.CreateURem(B.CreateAdd(Chosen, B.integer(Distance)),
                                  B.integer(Versions));
      Value *Savings = B.CreateAdd(Class.get(Class.savingsOf(Other)), Spent);
      Class.set(Class.savingsOf(Other), Savings);
      Value *Known = Class.get(Class.costOf(Other));
      Value *Guess = B.CreateMul(ChosenCost, B.integer(UnknownCost * Distance));
      Value *Price = priceOf(
          B.CreateSelect(B.CreateIsNull(Known), Guess, Known), FirstPatience);
      B.ifThen(B.CreateICmpSGE(Savings, Price),
               [&] { tryNext(Other, B.integer(0)); });
    };
    for (unsigned Distance = 1; Distance < Versions; ++Distance)
      Consider(Distance);
  }

  void judgeTrial() {
    Value *Calls = Class.get(TrialCalls), *IsFirst = B.CreateIsNull(Calls);
    Value *Least = B.CreateSelect(
        IsFirst, Cost, B.min(Cost, Class.get(Class.costOf(Version))));
    Class.set(Class.costOf(Version), Least);
    Value *Savings = Class.get(Class.savingsOf(Version));
    Class.set(Class.savingsOf(Version),
              B.CreateSub(Savings, priceOf(Cost, LaterPatience)));
    Value *WasCold =
        B.CreateAnd(IsFirst, B.CreateICmpSLT(cyclesFor(ChosenCost),
                                             B.integer(SampleCycles)));
    Value *HasHope =
        B.CreateOr(WasCold, B.CreateICmpSLT(Least, plusShare(ChosenCost, 2)));
    Calls = B.CreateAdd(Calls, B.integer(1));
    B.ifThen(
        B.CreateAnd(HasHope, B.CreateICmpSLT(Calls, B.integer(LongestTrial))),
        [&] { tryNext(Version, Calls); },
        [&] {
          B.ifThen(B.CreateICmpSLT(plusShare(Least, 5), ChosenCost), [&] {
            Class.set(Class.savingsOf(Chosen), B.integer(0));
            Class.set(Best, Version);
            Class.set(Next, Version);
          });
        });
  }

  Builder &B;
  SizeClass Class;
  Value *Work, *Version, *Cost, *Chosen, *ChosenCost;
};

StructType *ticketType(Builder &B) {
  Type *Long = B.getInt64Ty();
  return StructType::get(B.getPtrTy(), Long, Long, Long);
}

Value *fieldOf(Builder &B, Value *Ticket, TicketField Field) {
  return B.CreateStructGEP(ticketType(B), Ticket, Field);
}

Value *classAt(Builder &B, GlobalVariable *Table, Value *Number) {
  return B.CreateGEP(Table->getValueType(), Table, {B.integer(0), Number});
}

} // namespace

static Value *readSystemRegister(Builder &B, StringRef Name) {
  LLVMContext &Context = B.getContext();
  return B.CreateIntrinsic(
      Intrinsic::read_volatile_register, {B.getInt64Ty()},
      {MetadataAsValue::get(
          Context, MDNode::get(Context, MDString::get(Context, Name)))});
}

Value *readCycles(Builder &B) {
  if (B.module().getTargetTriple().isX86())
    return B.CreateIntrinsic(Intrinsic::readcyclecounter, {});
  // A program may read only a slower clock there.
  constexpr int64_t Hertz = 3'000'000'000;
  Value *Rate = B.max(readSystemRegister(B, "cntfrq_el0"), B.integer(1));
  Value *Scale = B.CreateUDiv(B.integer(Hertz), Rate);
  return B.CreateMul(readSystemRegister(B, "cntvct_el0"), Scale);
}

/// Linux's PR_SET_TSC and PR_SET_SECCOMP can make reading the counter fault.
static bool mayForbidCounter(const Module &M) {
  const Function *Control = M.getFunction("prctl");
  return Control && any_of(Control->users(), [](const User *U) {
           auto *Option = isa<CallBase>(U)
                              ? dyn_cast<ConstantInt>(U->getOperand(0))
                              : nullptr;
           return !Option || Option->equalsInt(22) || Option->equalsInt(26);
         });
}

bool hasCycleCounter(const Module &M) {
  return (M.getTargetTriple().isX86() || M.getTargetTriple().isAArch64()) &&
         !mayForbidCounter(M);
}

Trials::Trials(Builder &B, Function &Caller, unsigned Versions)
    : B(B), Versions(Versions) {
  Type *All = ArrayType::get(
      ArrayType::get(B.getInt64Ty(), HeaderWords + 2 * Versions), Classes);
  Table = new GlobalVariable(B.module(), All, /*isConstant=*/false,
                             GlobalValue::InternalLinkage,
                             Constant::getNullValue(All), "polly.trials");
  Ticket = new AllocaInst(ticketType(B), /*AddrSpace=*/0, "",
                          Caller.getEntryBlock().begin());
}

void Trials::discard() {
  Ticket->eraseFromParent();
  Table->eraseFromParent();
}

void Trials::prepare() {
  IsTimed = B.local(B.getInt1Ty());
  B.CreateStore(B.getFalse(), IsTimed);
}

Value *Trials::around(function_ref<Value *()> Call) {
  Value *Class = fieldOf(B, Ticket, ItsClass);
  B.CreateStore(ConstantPointerNull::get(B.getPtrTy()), Class);
  Value *Result = Call();
  B.CreateStore(B.CreateIsNotNull(B.CreateLoad(B.getPtrTy(), Class)), IsTimed);
  return Result;
}

Value *Trials::choose(ArrayRef<Value *> Extents, Value *Preferred,
                      function_ref<Value *()> Work,
                      function_ref<Value *()> OriginalCycles) {
  Value *Own = B.CreateAdd(Preferred, B.integer(1));
  for (Value *Extent : Extents) {
    Value *Zeros = B.CreateBinaryIntrinsic(Intrinsic::ctlz,
                                           B.CreateOr(Extent, 1), B.getTrue());
    Own = B.CreateOr(B.CreateShl(Own, 6), Zeros);
  }
  Value *Words = classAt(B, Table, hashTo(B, Own, ClassBits));
  SizeClass Class(B, Words);
  Value *Known = Class.get(Key), *IsKnown = B.CreateICmpEQ(Known, Own);
  Value *Version = B.CreateSelect(IsKnown, Class.get(Next), Preferred);
  // An empty class has a mask of 0.
  Value *IsTaken = B.CreateAnd(B.CreateIsNotNull(Known), B.CreateNot(IsKnown));
  Value *Mask = B.CreateSelect(IsTaken, B.integer((1 << EvictionBits) - 1),
                               Class.get(SampleMask));
  B.ifThen(B.CreateIsNull(B.CreateAnd(randomBits(B), Mask)), [&] {
    B.ifThen(B.CreateNot(IsKnown), [&] {
      B.repeat("clear", B.integer(HeaderWords + 2 * Versions),
               [&](Value *Place) { Class.set(Place, B.integer(0)); });
      Class.set(Best, Preferred);
      Class.set(Class.costOf(B.integer(0)),
                B.CreateSelect(B.CreateIsNull(Preferred), Preferred,
                               OriginalCycles()));
      Class.set(Key, Own);
    });
    // Only this call takes a trial that is due, however many threads there are.
    Class.set(Next, Class.get(Best));
    B.CreateStore(Words, fieldOf(B, Ticket, ItsClass));
    B.CreateStore(B.max(Work(), B.integer(1)), fieldOf(B, Ticket, ItsWork));
    B.CreateStore(Version, fieldOf(B, Ticket, ItsVersion));
    B.CreateStore(readCycles(B), fieldOf(B, Ticket, Start));
  });
  return Version;
}

Function *Trials::addRecorder() {
  Recorder = B.outline("record", B.getVoidTy(), {}, [&](ArrayRef<Value *>) {
    // A clock that jumps back gives the longest time.
    constexpr int64_t Longest = int64_t(1) << 44;
    auto Read = [&](TicketField Field) {
      return B.CreateLoad(ticketType(B)->getElementType(Field),
                          fieldOf(B, Ticket, Field));
    };
    Value *Now = readCycles(B);
    Value *Cycles = B.CreateBinaryIntrinsic(
        Intrinsic::umin, B.CreateSub(Now, Read(Start)), B.integer(Longest));
    Value *Words = Read(ItsClass), *Work = Read(ItsWork);
    Recording(B, Words, Cycles, Work, Read(ItsVersion)).emit(Versions);
    B.CreateRetVoid();
  });
  Recorder.Callee->removeFnAttr(Attribute::Hot);
  Recorder.Callee->addFnAttr(Attribute::Cold);
  return Recorder.Callee;
}

void Trials::finish() {
  B.ifThen(B.CreateLoad(B.getInt1Ty(), IsTimed), [&] { B.call(Recorder); });
}

void Trials::forEachClass(Builder &B, GlobalVariable *Table,
                          function_ref<void(const Findings &)> Visit) {
  uint64_t Words =
      Table->getValueType()->getArrayElementType()->getArrayNumElements();
  B.repeat("class", B.integer(Classes), [&](Value *Number) {
    SizeClass Class(B, classAt(B, Table, Number));
    Value *HaveRun = Class.get(Timed);
    B.ifThen(B.CreateIsNotNull(HaveRun), [&] {
      Findings Found{Class.get(LastWork), Class.get(Best), {}};
      for (unsigned Version = 0; HeaderWords + 2 * Version < Words; ++Version) {
        Value *HasRun = B.CreateAnd(B.CreateLShr(HaveRun, Version), 1);
        Found.Cycles.push_back(
            B.CreateMul(HasRun, Class.get(Class.costOf(B.integer(Version)))));
      }
      Visit(Found);
    });
  });
}

} // namespace polly
