#include "polly/schedule/Sketch.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

SmallVector<unsigned, 8> membersOf(Group G) {
  SmallVector<unsigned, 8> Members;
  for (; G; G &= G - 1)
    Members.push_back(countr_zero(G));
  return Members;
}

bool hasKernel(const Sketch &Plan) {
  bool Found = Plan.Kernel;
  if (Plan.Finished)
    forEachLeaf(Plan.Finished->Root, [&](const ScheduleNode &Leaf) {
      Found |= Leaf.Blocks.has_value();
    });
  return Found || any_of(Plan.Children, hasKernel);
}

bool hasVector(const Sketch &Plan) {
  return (Plan.Loop && Plan.Loop->Lanes > 1) ||
         any_of(Plan.Children, hasVector);
}

static void collectEstimates(const Planning &P, const Problem &Task,
                             const Sketch &Plan, SmallVector<Level, 8> Outer,
                             std::vector<Estimate> &Parts) {
  if (Plan.Costed)
    Parts.push_back(estimateOf(P.Costs, *Plan.Costed));
  else if (Plan.Finished)
    Parts.push_back(Plan.Finished->CyclesAt);
  else if (Plan.Kernel)
    Parts.push_back(estimateOf(P.Costs,
                               Task.Profiles[countr_zero(Plan.Members)],
                               *Plan.Kernel, Outer));
  if (Plan.Loop)
    Outer.push_back(*Plan.Loop);
  for (const Sketch &Child : Plan.Children)
    collectEstimates(P, Task, Child, Outer, Parts);
}

Estimate estimateOf(const Planning &P, const Problem &Task,
                    const Sketch &Plan) {
  SmallVector<Level, 8> Outer;
  for (unsigned D = 0; D < Task.Depth; ++D)
    Outer.push_back({Task.Profiles[0].statement().Loops[D], D});
  std::vector<Estimate> Parts;
  collectEstimates(P, Task, Plan, Outer, Parts);
  return [Parts = std::move(Parts)](const Sizes &Given) {
    double Cycles = 0;
    for (const Estimate &Part : Parts)
      Cycles += Part(Given);
    return Cycles;
  };
}

ScheduleNode realize(Planning &P, const Problem &Task, const Sketch &Plan) {
  if (Plan.Finished)
    return Plan.Finished->Root;
  if (Plan.Loop) {
    const Level &L = *Plan.Loop;
    std::map<unsigned, PwAff> Position;
    for (unsigned I : membersOf(Plan.Members))
      Position[Task.Pieces[I].Statement] =
          dimensionOn(Task.Profiles[I].statement().Domain, L.Dimension);
    unsigned Variable = P.NextVariable++;
    ScheduleNode Node = ScheduleNode::loop(
        P.S.Loops[L.Loop].Name, Variable, std::move(Position),
        std::max(L.TileSize, 1U), realize(P, Task, Plan.Children[0]));
    Node.Lanes = L.Lanes;
    Node.Copies = L.Copies;
    return Node;
  }
  std::vector<ScheduleNode> Children;
  for (const Sketch &Child : Plan.Children) {
    ScheduleNode Node = realize(P, Task, Child);
    if (Node.K == ScheduleNode::Kind::Sequence)
      append_range(Children, Node.Children);
    else
      Children.push_back(std::move(Node));
  }
  for (unsigned I : membersOf(Plan.Children.empty() ? Plan.Members : 0))
    Children.push_back(ScheduleNode::instance(Task.Pieces[I].Statement,
                                              Task.Pieces[I].Instances));
  if (Plan.Kernel)
    Children[0].Blocks = *Plan.Kernel;
  return ScheduleNode::sequence(std::move(Children));
}

} // namespace polly
