#include "polly/schedule/Sharing.h"

#include "polly/analysis/Legality.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace polly {

static bool hasLoopOrKernel(const ScheduleNode &Node) {
  return Node.K == ScheduleNode::Kind::Loop || Node.Blocks ||
         any_of(Node.Children, hasLoopOrKernel);
}

static bool markParallel(const Scop &S, ScheduleNode &Node,
                         const IndependentLoops &Independent, bool IsNested,
                         bool IsForced) {
  if (!Node.Callee.empty())
    return false;
  // An innermost loop that starts again and again is too short for a team.
  if (IsNested && !IsForced && Node.K == ScheduleNode::Kind::Loop &&
      !hasLoopOrKernel(Node.body()))
    return false;
  bool IsThreadBound = false;
  forEachLeaf(Node, [&](const ScheduleNode &Leaf) {
    IsThreadBound |= S.Statements[Leaf.Statement].isThreadBound();
  });
  Node.IsParallel =
      !IsThreadBound && (Node.Blocks || (Node.K == ScheduleNode::Kind::Loop &&
                                         Independent.count(Node.Variable)));
  bool Found = Node.IsParallel;
  for (ScheduleNode &Child : Node.Children)
    Found |=
        !Node.IsParallel &&
        markParallel(S, Child, Independent,
                     IsNested || Node.K == ScheduleNode::Kind::Loop, IsForced);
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
                        Opts.ForceParallel);
  if (Opts.IgnoreLegality)
    return false;
  return Independent.reason();
}

} // namespace polly
