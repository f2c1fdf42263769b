#include "polly/schedule/NeededGain.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace polly {

/// Whether \p Node, inside \p Depth loops, parts the users of a scalar, which
/// then needs an array.
static bool expandsScalar(const Planning &P, const ScheduleNode &Node,
                          unsigned Depth) {
  Depth += Node.K == ScheduleNode::Kind::Loop && Node.Step == 1;
  std::map<unsigned, const ScheduleNode *> FirstUser;
  bool Found = false;
  for (const ScheduleNode &Child : Node.Children) {
    forEachLeaf(Child, [&](const ScheduleNode &Leaf) {
      for (const Access &A : P.S.Statements[Leaf.Statement].Accesses)
        if (A.Subscripts.size() > Depth &&
            A.Subscripts.size() == P.S.Arrays[A.Array].Loops.size() &&
            !P.Destinations.count(A.Array))
          Found |=
              FirstUser.try_emplace(A.Array, &Child).first->second != &Child;
    });
    Found |= expandsScalar(P, Child, Depth);
  }
  return Found;
}

/// Whether \p Node runs scalar iterations side by side, each with its own copy
/// of a scratch array.
static bool jamsCopies(const Planning &P, const ScheduleNode &Node) {
  bool Found = false;
  if (Node.Lanes == 1 && Node.Copies > 1)
    forEachLeaf(Node, [&](const ScheduleNode &Leaf) {
      for (const Access &A : P.S.Statements[Leaf.Statement].Accesses) {
        size_t Depth = P.S.Arrays[A.Array].Loops.size();
        Found |= Depth > 0 && A.Subscripts.size() > Depth;
      }
    });
  return Found || any_of(Node.Children, [&](const ScheduleNode &Child) {
           return jamsCopies(P, Child);
         });
}

/// Whether \p Node has strips or tiles, whose gain from the cache the model
/// underrates.
static bool hasStrips(const ScheduleNode &Node) {
  return (Node.K == ScheduleNode::Kind::Loop && Node.Step > 1) ||
         any_of(Node.Children, hasStrips);
}

double neededGain(const Planning &P, const ScheduleNode &Root) {
  constexpr double Usual = 1.25, WithExpansion = 1.5;
  if (expandsScalar(P, Root, 0) || jamsCopies(P, Root))
    return WithExpansion;
  return hasStrips(Root) ? ClearGain : Usual;
}

} // namespace polly
