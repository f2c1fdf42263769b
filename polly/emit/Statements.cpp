#include "polly/emit/Statements.h"

#include "polly/emit/Instances.h"
#include "polly/emit/Replacement.h"
#include "polly/loopir/Traversal.h"
#include "polly/runtime/Errno.h"
#include "polly/runtime/WorkQueue.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polly {

namespace {

/// Whether \p Loop is innermost, in its final form, and has many accesses.
bool walksManyRows(const loopir::For &Loop) {
  constexpr ptrdiff_t Many = 8;
  if (Loop.Hint != loopir::LoopHint::Final ||
      loopir::contains<loopir::For>(Loop.Body))
    return false;
  ptrdiff_t Accesses = 0;
  forEachStmt(Loop.Body, [&](const loopir::Stmt &S) {
    if (const auto *Own = S.as<loopir::Instance>())
      Accesses += count_if(Own->Code, [](const loopir::Instr &I) {
        return accessOf(I) != nullptr;
      });
  });
  return Accesses >= Many;
}

class StatementEmitter {
public:
  StatementEmitter(Emitter &E, Buffers &Memory, const loopir::Program &P,
                   ThreadPool *Threads, Override Special = {})
      : E(E), B(E.B), Threads(Threads), P(P), Memory(Memory), Special(Special) {
  }

  void emitBlock(const loopir::Block &Body) {
    for (const loopir::Stmt &S : Body)
      if (!Special || !Special(S))
        std::visit([this](const auto &Node) { this->emit(Node); }, S.Node);
  }

private:
  Value *&variable(loopir::VarId Id) { return E.Variables[numberOf(Id)]; }

  Closure outline(const Twine &Name, const loopir::Block &Body,
                  ArrayRef<loopir::VarId> Parameters = {}) {
    SaveAndRestore OwnFrame(Frame, {});
    return B.outline(Name, B.getVoidTy(),
                     SmallVector<Type *>(Parameters.size(), B.getInt64Ty()),
                     [&](ArrayRef<Value *> Arguments) {
                       for (auto [Id, Argument] : zip(Parameters, Arguments))
                         variable(Id) = Argument;
                       emitBlock(Body);
                       B.CreateRetVoid();
                     });
  }

  void emit(const loopir::Instance &Own) {
    Value *Last = emitInstance(E, Memory, Own);
    if (Own.Defines)
      variable(*Own.Defines) =
          B.CreateZExt(B.CreateFreeze(Last), B.getInt64Ty());
  }
  void emit(const loopir::Let &Own) {
    variable(Own.Variable) = E.integer(Own.Value);
  }
  void emit(const loopir::View &Own) { Memory.define(Own); }
  void emit(const loopir::Opaque &Own) { emitReplacement(E, Own.Callee); }
  void emit(const loopir::Outline &Own) {
    B.call(B.reuseTwin(outline(Own.Name, Own.Body)));
  }

  void emit(const loopir::Allocate &Own) {
    bool IsOnStack = Own.In == loopir::Allocate::Space::Stack;
    AllocaInst *&Room = Frame[Own.Buffer];
    if (!Own.Bytes.isConstant())
      Room = B.CreateAlloca(B.getInt8Ty(), E.integer(Own.Bytes));
    else if (!Room || !IsOnStack)
      Room = B.local(B.getInt8Ty(), Own.Bytes.value());
    Room->setAlignment(Align(IsOnStack ? loopir::BufferAlignment : 16));
    Memory.define(Own.Buffer, Room);
  }

  void emit(const loopir::If &Own) {
    auto Then = [&] { emitBlock(Own.Then); };
    if (Own.Else.empty())
      B.ifThen(E.condition(Own.Condition), Then);
    else
      B.ifThen(E.condition(Own.Condition), Then, [&] { emitBlock(Own.Else); });
  }

  void emit(const loopir::Attempt &Own) {
    BasicBlock *Otherwise = B.addBlock("otherwise"),
               *Done = B.addBlock("attempted");
    Memory.Otherwise = Otherwise;
    emitBlock(Own.Body);
    B.CreateBr(Done);
    B.SetInsertPoint(Otherwise);
    emitBlock(Own.Otherwise);
    B.CreateBr(Done);
    B.SetInsertPoint(Done);
  }

  void emit(const loopir::For &Loop) {
    const std::string &Name = P.Variables[numberOf(Loop.Counter)];
    Value *First = E.integer(Loop.Range.Min), *Last = E.integer(Loop.Range.Max);
    Buffers::RowWalk Walk{Loop.Counter, {}};
    SaveAndRestore Outer(Memory.Walk,
                         Threads && walksManyRows(Loop) ? &Walk : nullptr);
    if (!Loop.Resume)
      return B.loop(
          Name, First, Last, E.integer(Loop.Step),
          [&](Value *Counter) {
            variable(Loop.Counter) = Counter;
            emitBlock(Loop.Body);
          },
          Loop.Hint);
    Value *Next = B.local(B.getInt64Ty());
    B.CreateStore(First, Next);
    B.loopWhile(
        Name,
        [&] {
          variable(Loop.Counter) = B.CreateLoad(B.getInt64Ty(), Next);
          Value *Counter = variable(Loop.Counter) = E.integer(*Loop.Resume);
          B.CreateStore(B.CreateAdd(Counter, B.integer(1)), Next);
          return B.CreateICmpSLE(Counter, Last);
        },
        [&] { emitBlock(Loop.Body); });
  }

  void emit(const loopir::Launch &Own) {
    std::optional<WorkQueue> Items;
    if (loopir::contains<loopir::Claim>(Own.Body))
      Queue = &Items.emplace(B, E.Opts);
    Team = &Own;
    Closure Task = outline("share", Own.Body, {Own.Worker, Own.Workers});
    Queue = nullptr;
    Value *Most = variable(P.MaxWorkers.value_or(loopir::VarId()));
    Value *IsLarge = E.condition(Own.IsLarge);
    if (!Most)
      Most = B.valueIf(
          IsLarge, [&] { return Threads->maxWorkers(); }, B.integer(1));
    Threads->parallelFor(Most, IsLarge, Task);
  }

  void emit(const loopir::Claim &Own) {
    Queue->drain(E.integer(Own.Count), variable(Team->Workers),
                 [&](Value *First, Value *Last) {
                   variable(Own.First) = First;
                   variable(Own.Last) = Last;
                   emitBlock(Own.Body);
                 });
  }

  template <typename Node> void emit(const Node &) {
    llvm_unreachable("a pass replaces these");
  }

  Emitter &E;
  Builder &B;
  ThreadPool *Threads;
  const loopir::Program &P;
  Buffers &Memory;
  Override Special;
  /// The stack memory of the current function.
  std::map<loopir::BufferId, AllocaInst *> Frame;
  /// Of the current Launch.
  const loopir::Launch *Team = nullptr;
  const WorkQueue *Queue = nullptr;
};

} // namespace

void emitStatements(Emitter &E, ThreadPool &Threads, const loopir::Program &P,
                    Value *Scratch) {
  Buffers Memory(E, P);
  if (P.Scratch)
    Memory.define(P.Scratch->Buffer, Scratch);
  size_t Digits = 0;
  for (const Statement &Stmt : E.S.Statements)
    for (const Operation &Op : Stmt.Operations)
      if (!Op.Rank.empty())
        Digits = std::max(Digits, 2 * Op.Rank.size() - 1);
  std::optional<RankedErrno> Errno;
  SaveAndRestore Ranked(E.Errno,
                        Digits ? &Errno.emplace(E.B, Digits) : nullptr);
  StatementEmitter(E, Memory, P, &Threads).emitBlock(P.Body);
  if (Errno)
    Errno->finish();
}

void emitBlock(Emitter &E, Buffers &Memory, const loopir::Program &P,
               const loopir::Block &Body, Override Own) {
  StatementEmitter(E, Memory, P, nullptr, Own).emitBlock(Body);
}

} // namespace polly
