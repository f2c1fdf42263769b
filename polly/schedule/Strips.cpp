#include "polly/schedule/Strips.h"

#include "llvm/ADT/STLExtras.h"
#include <set>

using namespace llvm;

namespace polly {

/// A kernel packs its columns again for each strip, which this many rows repay.
constexpr unsigned StripRows = 384;

/// The outermost source loop of all statements under \p Node, or NoIndex.
static unsigned sourceLoopOf(const Scop &S, const ScheduleNode &Node) {
  std::set<unsigned> Loops;
  forEachLeaf(Node, [&](const ScheduleNode &Leaf) {
    const Statement &Stmt = S.Statements[Leaf.Statement];
    Loops.insert(Stmt.Loops.empty() ? NoIndex : Stmt.Loops.front());
  });
  return Loops.size() == 1 ? *Loops.begin() : NoIndex;
}

static bool shareMatrix(const Planning &P, ArrayRef<ScheduleNode> Nests) {
  std::map<unsigned, const ScheduleNode *> FirstUser;
  bool Found = false;
  for (const ScheduleNode &Nest : Nests)
    forEachLeaf(Nest, [&](const ScheduleNode &Leaf) {
      for (const Access &A : P.S.Statements[Leaf.Statement].Accesses)
        if (P.S.Arrays[A.Array].Loops.size() > 1 &&
            !P.Destinations.count(A.Array))
          Found |= FirstUser.try_emplace(A.Array, &Nest).first->second != &Nest;
    });
  return Found;
}

static unsigned lanesOfWavefront(const ScheduleNode &Node) {
  unsigned Lanes = Node.Wave ? Node.Wave->Lanes : 0;
  for (const ScheduleNode &Child : Node.Children)
    Lanes = std::max(Lanes, lanesOfWavefront(Child));
  return Lanes;
}

/// A kernel whose rows are several loops has enough of them in a few
/// iterations, and a wavefront in one strip of its own.
static int64_t stripLength(const Planning &P, ArrayRef<ScheduleNode> Nests) {
  constexpr unsigned Few = 8;
  unsigned Length = StripRows;
  for (const ScheduleNode &Nest : Nests)
    if (unsigned Lanes = lanesOfWavefront(Nest))
      Length = Lanes;
  for (const ScheduleNode &Nest : Nests)
    forEachLeaf(Nest, [&](const ScheduleNode &Leaf) {
      if (Leaf.Blocks && Leaf.Blocks->Rows.size() > 1 &&
          Leaf.Blocks->Rows.front() == 0)
        Length = Few;
    });
  return std::max(2U, P.tileSize(0, Length));
}

void boundTemporaries(Planning &P, ScheduleNode &Root) {
  if (Root.K != ScheduleNode::Kind::Sequence || Root.Children.empty() ||
      !P.allowsTiles())
    return;
  std::vector<ScheduleNode> Result;
  for (ArrayRef<ScheduleNode> Rest = Root.Children; !Rest.empty();) {
    unsigned Loop = sourceLoopOf(P.S, Rest.front());
    ArrayRef<ScheduleNode> Nests =
        Rest.take_while([&](const ScheduleNode &Nest) {
          return sourceLoopOf(P.S, Nest) == Loop;
        });
    Rest = Rest.drop_front(Nests.size());
    if (Loop == NoIndex ||
        P.S.Loops[Loop].MaxTripCount <= stripLength(P, Nests) ||
        !shareMatrix(P, Nests)) {
      append_range(Result, Nests);
      continue;
    }
    ScheduleNode Body = ScheduleNode::sequence(Nests);
    std::map<unsigned, isl::PwAff> Position;
    forEachLeaf(Body, [&](const ScheduleNode &Leaf) {
      Position[Leaf.Statement] =
          dimensionOn(P.S.Statements[Leaf.Statement].Domain, 0);
    });
    Result.push_back(ScheduleNode::loop(
        P.S.Loops[Loop].Name, P.NextVariable++, std::move(Position),
        stripLength(P, Nests), std::move(Body)));
  }
  Root = ScheduleNode::sequence(std::move(Result));
}

} // namespace polly
