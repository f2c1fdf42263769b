#include "polly/model/Schedule.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

ScheduleNode ScheduleNode::sequence(std::vector<ScheduleNode> Children) {
  if (Children.size() == 1)
    return std::move(Children.front());
  ScheduleNode Node;
  Node.Children = std::move(Children);
  return Node;
}

ScheduleNode ScheduleNode::instance(unsigned Statement, Set Instances) {
  ScheduleNode Node;
  Node.K = Kind::Instance;
  Node.Statement = Statement;
  Node.Instances = std::move(Instances);
  return Node;
}

ScheduleNode ScheduleNode::loop(std::string Name, unsigned Variable,
                                std::map<unsigned, PwAff> Position,
                                int64_t Step, ScheduleNode Body) {
  ScheduleNode Node;
  Node.K = Kind::Loop;
  Node.Name = std::move(Name);
  Node.Variable = Variable;
  Node.Position = std::move(Position);
  Node.Step = Step;
  Node.Children.push_back(std::move(Body));
  return Node;
}

Set currentIteration(const ScheduleNode &Loop, unsigned Statement) {
  const PwAff &Position = Loop.Position.at(Statement);
  PwAff First = variableOn(take(isl_pw_aff_domain, Position), Loop.Variable);
  if (Loop.Step == 1)
    return equal(Position, First);
  return atLeast(Position, First) & atLeast(First + (Loop.Step - 1), Position);
}

void forEachLeaf(const ScheduleNode &Node,
                 function_ref<void(const ScheduleNode &)> Visit) {
  if (Node.isLeaf())
    Visit(Node);
  for (const ScheduleNode &Child : Node.Children)
    forEachLeaf(Child, Visit);
}

InstanceSets instancesUnder(const ScheduleNode &Node) {
  if (Node.isLeaf())
    return {{Node.Statement, Node.Instances}};
  InstanceSets All;
  for (const ScheduleNode &Child : Node.Children)
    for (const auto &[Statement, Instances] : instancesUnder(Child))
      All[Statement] = All[Statement] ? All[Statement] | Instances : Instances;
  if (Node.K == ScheduleNode::Kind::Loop && Node.Step > 1)
    for (auto &[Statement, Instances] : All)
      if (involvesVariable(Instances, Node.Variable))
        Instances = coalesce(eliminateVariable(
            Instances & currentIteration(Node, Statement), Node.Variable));
  return All;
}

static ScheduleNode sourceOrder(const Scop &S, unsigned Begin, unsigned End,
                                unsigned Depth, unsigned &NextVariable) {
  std::vector<ScheduleNode> Children;
  for (unsigned I = Begin; I < End;) {
    const Statement &First = S.Statements[I];
    if (First.Loops.size() == Depth) {
      Children.push_back(ScheduleNode::instance(I++, First.Domain));
      continue;
    }
    std::map<unsigned, PwAff> Position;
    unsigned Start = I, Variable = NextVariable++;
    for (; I < End && commonDepth(First, S.Statements[I]) > Depth; ++I)
      Position[I] = dimensionOn(S.Statements[I].Domain, Depth);
    Children.push_back(ScheduleNode::loop(
        S.Loops[First.Loops[Depth]].Name, Variable, std::move(Position), 1,
        sourceOrder(S, Start, I, Depth + 1, NextVariable)));
  }
  return ScheduleNode::sequence(std::move(Children));
}

ScheduleNode sourceOrder(const Scop &S, unsigned &NextVariable) {
  return sourceOrder(S, 0, S.Statements.size(), 0, NextVariable);
}

/// Appends the coordinates that \p Node decides to the times under it.
static void appendTimes(const ScheduleNode &Node, std::vector<Map> &Times) {
  for (const auto &[Place, Child] : enumerate(Node.Children)) {
    int64_t Rank = Place;
    forEachLeaf(Child, [&](const ScheduleNode &Leaf) {
      PwAff Value = Node.K == ScheduleNode::Kind::Loop
                        ? Node.Position.at(Leaf.Statement)
                        : constantOn(Leaf.Instances, Rank);
      Map &Time = Times[Leaf.Statement];
      Time = take(isl_map_flat_range_product, Time,
                  take(isl_map_from_pw_aff, Value));
    });
    appendTimes(Child, Times);
  }
}

std::vector<Map> sourceTimes(const Scop &S) {
  std::vector<Map> Times;
  Times.reserve(S.Statements.size());
  for (const Statement &Stmt : S.Statements)
    Times.push_back(take(isl_map_from_domain, universeOf(Stmt.Domain)));
  unsigned Variable = 0;
  appendTimes(sourceOrder(S, Variable), Times);
  int Longest = 1;
  for (const Map &Time : Times)
    Longest = std::max(Longest, keep(isl_map_dim, Time, isl_dim_out));
  for (Map &Time : Times)
    for (int D = keep(isl_map_dim, Time, isl_dim_out); D < Longest; ++D)
      Time = take(isl_map_fix_si, take(isl_map_add_dims, Time, isl_dim_out, 1),
                  isl_dim_out, D, 0);
  return Times;
}

static void describe(const Scop &S, const ScheduleNode &Node, unsigned Depth,
                     raw_ostream &OS,
                     std::vector<const ScheduleNode *> *Lines) {
  if (Lines && (Node.K != ScheduleNode::Kind::Sequence || !Node.Callee.empty()))
    Lines->push_back(&Node);
  if (!Node.Callee.empty()) {
    OS.indent(2 * (Depth + 1)) << "call " << Node.Callee << "\n";
    return;
  }
  if (Node.K != ScheduleNode::Kind::Sequence)
    OS.indent(2 * ++Depth);
  if (Node.K == ScheduleNode::Kind::Loop) {
    OS << (Node.IsParallel ? "parallel for " : "for ") << Node.Name;
    if (Node.Step > 1)
      OS << " in tiles of " << Node.Step;
    if (Node.Lanes > 1)
      OS << " as " << Node.Copies << " x " << Node.Lanes << " lanes";
    else if (Node.Copies > 1)
      OS << " jammed " << Node.Copies << " times";
    OS << "\n";
  } else if (Node.isLeaf()) {
    OS << nameOf(S.Statements[Node.Statement]);
    if (Node.Blocks)
      OS << " in a packed " << Node.Blocks->TileRows << " x "
         << Node.Blocks->tileColumns() << " kernel";
    OS << "\n";
  }
  for (const ScheduleNode &Child : Node.Children)
    describe(S, Child, Depth, OS, Lines);
}

std::string describe(const Scop &S, const ScheduleNode &Node,
                     std::vector<const ScheduleNode *> *Lines) {
  std::string Text;
  raw_string_ostream OS(Text);
  describe(S, Node, 0, OS, Lines);
  return Text;
}

/// \p Outer is the last dimension that got a loop on the way to \p Node.
static void summarize(const ScheduleNode &Node, DimensionSet Outer,
                      std::vector<std::string> &Steps) {
  auto Note = [&](bool Applies, const std::string &Step) {
    if (Applies && !is_contained(Steps, Step))
      Steps.push_back(Step);
  };
  if (!Node.Callee.empty())
    return Note(true, "a call of '" + Node.Callee + "'");
  if (Node.Blocks)
    Note(true, "a packed " + utostr(Node.Blocks->TileRows) + " x " +
                   utostr(Node.Blocks->tileColumns()) + " kernel");
  if (Node.K == ScheduleNode::Kind::Loop) {
    DimensionSet Own = dimensionsOf(Node.Position.begin()->second);
    Note(Own & (Own - 1), "skewing");
    Note(Node.Step > 1, "tiles of " + itostr(Node.Step));
    Note(Node.Step == 1 && Own < Outer, "interchange");
    Note(Node.Lanes == 1 && Node.Copies > 1,
         "unroll-and-jam by " + utostr(Node.Copies));
    Note(Node.Lanes > 1, "vectors of " + utostr(Node.Lanes));
    Note(Node.JoinsRows, "joined rows");
    if (Node.Wave)
      Note(true, "a wavefront in vectors of " + utostr(Node.Wave->Lanes));
    Outer = Node.Step == 1 ? Own : Outer;
  }
  Note(Node.IsParallel, "threads");
  Note(!Node.VersionedOn.empty(),
       "versions for small values of '" + Node.VersionedOn + "'");
  for (const ScheduleNode &Child : Node.Children)
    summarize(Child, Outer, Steps);
}

std::vector<std::string> summarize(const Scop &S, const ScheduleNode &Root) {
  auto CountNests = [](const ScheduleNode &Node) {
    if (Node.K != ScheduleNode::Kind::Sequence)
      return std::ptrdiff_t(1);
    return count_if(Node.Children, [](const ScheduleNode &Child) {
      return !Child.isLeaf() || Child.Blocks;
    });
  };
  unsigned Variable = 0;
  std::ptrdiff_t Gained =
      CountNests(Root) - CountNests(sourceOrder(S, Variable));
  std::vector<std::string> Steps;
  if (Gained != 0 && Root.VersionedOn.empty())
    Steps.emplace_back(Gained > 0 ? "distribution" : "fusion");
  summarize(Root, 0, Steps);
  if (Steps.empty())
    Steps.emplace_back("the same loop order");
  return Steps;
}

} // namespace polly
