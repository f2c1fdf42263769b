#include "polly/lower/PlaceBuffers.h"

#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include <map>
#include <set>

using namespace llvm;
using namespace polly::loopir;

namespace polly {

static Expr aligned(const Expr &Bytes) {
  return ceilDiv(Bytes, BufferAlignment) * BufferAlignment;
}

/// Each copy of a loop has registers of its own, which keeps their types apart.
/// On the stack, the copies share their room.
static void findRegisters(Program &P) {
  constexpr int64_t Tiny = 256;
  std::set<BufferId> Indexed;
  forEachInstance(P.Body, [&](Instance &Own) {
    for (const Instr &I : Own.Code)
      if (const MemoryAccess *Access = accessOf(I))
        if (!all_of(Access->Place.Subscripts,
                    [](const Expr &E) { return E.isConstant(); }))
          Indexed.insert(Access->Place.Buffer);
  });
  forEachStmt(P.Body, [&](Stmt &S) {
    if (const auto *Own = S.as<View>())
      Indexed.insert({Own->Then.Buffer, Own->Else.Buffer});
  });
  forEachStmt(P.Body, [&](Stmt &S) {
    if (auto *Own = S.as<Allocate>();
        Own && Own->In == Allocate::Space::Stack &&
        (!Indexed.count(Own->Buffer) || Own->Bytes.value() <= Tiny))
      Own->In = Allocate::Space::Registers;
  });
}

/// The thread that calls may have next to no stack.
static void limitFrames(Program &P) {
  std::map<BufferId, bool> Stays;
  int64_t Room = FrameScratchBytes;
  forEachStmt(P.Body, [&](Stmt &S) {
    auto *Own = S.as<Allocate>();
    if (!Own || Own->In != Allocate::Space::Stack)
      return;
    auto [Entry, IsNew] =
        Stays.try_emplace(Own->Buffer, Own->Bytes.value() <= Room);
    if (!Entry->second)
      Own->In = Allocate::Space::Scratch;
    else if (IsNew)
      Room -= Own->Bytes.value();
  });
}

namespace {

/// The scratch buffers of one thread.
class Arena {
public:
  explicit Arena(BufferId Memory) : Memory(Memory) {}

  /// Places those of the function \p Body from \p Start on, and returns their
  /// end.
  Expr place(Block &Body, Expr Start) {
    std::map<BufferId, Expr> Offsets;
    std::vector<Block *> Callees;
    visit(Body, Start, Offsets, Callees);
    // LLVM takes it that the buffers of one function do not overlap. Those of
    // two functions that run one after the other may.
    Expr End = Start;
    for (Block *Callee : Callees)
      if (Expr Own = place(*Callee, Start); Own != Start)
        End = End == Start ? Own : maximum(End, Own);
    return End;
  }

  /// The launches that it met, which have arenas of their own.
  std::vector<Launch *> Launches;

private:
  void visit(Block &Body, Expr &End, std::map<BufferId, Expr> &Offsets,
             std::vector<Block *> &Callees) {
    for (Stmt &S : Body) {
      if (auto *Team = S.as<Launch>()) {
        Launches.push_back(Team);
      } else if (auto *Callee = S.as<Outline>()) {
        Callees.push_back(&Callee->Body);
      } else if (const auto *Own = S.as<Allocate>();
                 Own && Own->In == Allocate::Space::Scratch) {
        auto [Entry, IsNew] = Offsets.try_emplace(Own->Buffer, End);
        if (IsNew)
          End = End + aligned(Own->Bytes);
        Address Place{Memory, {Entry->second}};
        S = View{Own->Buffer, 1, Place, Place};
      } else {
        forEachBody(S,
                    [&](Block &Inner) { visit(Inner, End, Offsets, Callees); });
      }
    }
  }

  BufferId Memory;
};

} // namespace

void placeBuffers(Program &P, ScratchKind Source) {
  findRegisters(P);
  if (Source < ScratchKind::Stack)
    limitFrames(P);
  BufferId All = P.addBytes("scratch_memory");
  Arena Shared(All);
  Expr SharedBytes = Shared.place(P.Body, 0), WorkerBytes;
  for (Launch *Team : Shared.Launches) {
    BufferId Own = P.addBytes("worker_memory");
    Expr Bytes = Arena(Own).place(Team->Body, 0);
    if (Bytes.is(0))
      continue;
    if (!isSmall(Source)) {
      Address Place{All, {SharedBytes + Bytes * exprOf(Team->Worker)}};
      Team->Body.insert(Team->Body.begin(), View{Own, 1, Place, Place});
      WorkerBytes = WorkerBytes.is(0) ? Bytes : maximum(WorkerBytes, Bytes);
    } else {
      // Each thread has a stack of its own, and this may take all of a frame.
      P.Precondition = P.Precondition && atLeast(mostBytesOf(Source), Bytes);
      Team->Body = {Allocate{Own, Bytes, Allocate::Space::Stack},
                    Outline{"loops", std::move(Team->Body)}};
    }
  }
  if (Expr Total = SharedBytes +
                   (P.MaxWorkers ? WorkerBytes * exprOf(*P.MaxWorkers) : 0);
      !Total.is(0))
    P.Scratch = Allocate{All, Total};
}

} // namespace polly
