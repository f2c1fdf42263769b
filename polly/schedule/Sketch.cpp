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
    Node.JoinsRows = L.JoinsRows;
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
