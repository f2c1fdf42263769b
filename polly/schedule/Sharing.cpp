#include "polly/schedule/Sharing.h"

#include "polly/analysis/Legality.h"
#include "polly/machine/Calibration.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace polly {

static DimensionSet dimensionsAlong(const ScheduleNode &Loop) {
  return dimensionsOf(Loop.Position.begin()->second);
}

/// \p Short are the dimensions that run over the few points of a strip.
static bool hasLongLoopOrKernel(const ScheduleNode &Node, DimensionSet Short) {
  return (Node.K == ScheduleNode::Kind::Loop &&
          (dimensionsAlong(Node) & ~Short)) ||
         Node.Blocks || any_of(Node.Children, [&](const ScheduleNode &Child) {
           return hasLongLoopOrKernel(Child, Short);
         });
}

static bool markParallel(const Scop &S, ScheduleNode &Node,
                         const IndependentLoops &Independent, bool IsNested,
                         bool IsForced, DimensionSet Short) {
  constexpr int64_t ThinStrip = 16;
  if (!Node.Callee.empty())
    return false;
  // An innermost loop that starts again and again is too short for a team.
  if (IsNested && !IsForced && Node.K == ScheduleNode::Kind::Loop &&
      !hasLongLoopOrKernel(Node.body(), Short))
    return false;
  bool IsThreadBound = false, HasKernel = false;
  forEachLeaf(Node, [&](const ScheduleNode &Leaf) {
    IsThreadBound |= S.Statements[Leaf.Statement].isThreadBound();
    HasKernel |= Leaf.Blocks.has_value();
  });
  // A kernel shares its work more evenly than the few strips around it would.
  bool IsShareable = Node.K == ScheduleNode::Kind::Loop &&
                     Independent.count(Node.Variable) &&
                     !(HasKernel && Node.Step > ProductStrip);
  Node.IsParallel = !IsThreadBound && (Node.Blocks || IsShareable);
  if (Node.K == ScheduleNode::Kind::Loop && Node.Step > 1 &&
      Node.Step <= ThinStrip && has_single_bit(dimensionsAlong(Node)))
    Short |= dimensionsAlong(Node);
  bool Found = Node.IsParallel;
  for (ScheduleNode &Child : Node.Children)
    Found |= !Node.IsParallel &&
             markParallel(S, Child, Independent,
                          IsNested || Node.K == ScheduleNode::Kind::Loop,
                          IsForced, Short);
  return Found;
}

Result<bool> shareAmongThreads(const Scop &S, ScheduleNode &Root,
                               const Options &Opts) {
  if (!Opts.Parallel || !S.Allowed.Threads)
    return false;
  Result<IndependentLoops> Independent =
      checkLegality(S, Root, /*FindIndependent=*/true);
  if (Independent)
    return markParallel(S, Root, *Independent, /*IsNested=*/false,
                        Opts.ForceParallel, /*Short=*/0);
  if (Opts.IgnoreLegality)
    return false;
  return Independent.reason();
}

} // namespace polly
