#include "polly/driver/LineLinks.h"

#include "polly/driver/Places.h"
#include "polly/loopir/Listing.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace polly {

namespace {

class SourceLines {
public:
  SourceLines(const Scop &S, const Binding &IR) : S(S), IR(IR) {
    if (!IR.Loops.empty())
      Start = startOf(*IR.Loops.begin()->second.first);
  }

  unsigned ofAccess(unsigned Number) const {
    const Instruction *I = Number == NoIndex ? nullptr : IR.Accesses[Number];
    return I ? lineBeside(Start, I->getDebugLoc()) : 0;
  }

  /// That of its store, or else of an operation: a scalar has no store.
  unsigned ofStatement(const Statement &Stmt) const {
    for (const Operation &Op : reverse(Stmt.Operations)) {
      unsigned Line = 0;
      if (Op.isAccess())
        Line = ofAccess(Stmt.Accesses[Op.Source].Source);
      else if (Op.K == Operation::Kind::Compute && Op.Source != NoIndex)
        Line = lineBeside(Start, IR.Computations[Op.Source]->getDebugLoc());
      if (Line != 0)
        return Line;
    }
    return 0;
  }

  unsigned ofInstance(const loopir::Instance &Own) const {
    if (const Statement *Stmt = statementOf(Own))
      return ofStatement(*Stmt);
    return Own.Line ? ofAccess(numberOf(*Own.Line)) : 0;
  }

  /// Of the loop around \p Stmt that a new loop is named after, as `i.tile` is.
  unsigned ofLoop(StringRef Name, const Statement &Stmt) const {
    for (unsigned Number : reverse(Stmt.Loops))
      if (auto Found = IR.Loops.find(Number); Found != IR.Loops.end())
        if (StringRef Rest = Name; Rest.consume_front(S.Loops[Number].Name) &&
                                   (Rest.empty() || !isAlnum(Rest.front())))
          return lineBeside(Start, startOf(*Found->second.first));
    return 0;
  }

  unsigned ofNode(const ScheduleNode &Node) const {
    unsigned Line = 0;
    forEachLeaf(Node, [&](const ScheduleNode &Leaf) {
      const Statement &Stmt = S.Statements[Leaf.Statement];
      if (Line == 0)
        Line = Node.isLeaf() ? ofStatement(Stmt) : ofLoop(Node.Name, Stmt);
    });
    return Line;
  }

  unsigned ofStmt(const loopir::Program &P, const loopir::Stmt &Own) const {
    if (const auto *Leaf = Own.as<loopir::Instance>())
      return ofInstance(*Leaf);
    unsigned Line = 0;
    if (const auto *Loop = Own.as<loopir::For>())
      forEachStmt(Loop->Body, [&](const loopir::Stmt &Inner) {
        const auto *Leaf = Inner.as<loopir::Instance>();
        if (const Statement *Stmt =
                Leaf && Line == 0 ? statementOf(*Leaf) : nullptr)
          Line = ofLoop(P.Variables[numberOf(Loop->Counter)], *Stmt);
      });
    return Line;
  }

private:
  const Statement *statementOf(const loopir::Instance &Own) const {
    auto Found = find_if(S.Statements, [&](const Statement &Stmt) {
      return nameOf(Stmt) == Own.Name;
    });
    return Found == S.Statements.end() ? nullptr : &*Found;
  }

  const Scop &S;
  const Binding &IR;
  DebugLoc Start;
};

} // namespace

void listWithLines(const Scop &S, const Binding &IR, const ScheduleNode &Root,
                   const loopir::Program &Lowered, NestReport &Account) {
  SourceLines Lines(S, IR);
  std::vector<const ScheduleNode *> Nodes;
  Account.Plan = describe(S, Root, &Nodes);
  for (const ScheduleNode *Node : Nodes)
    Account.PlanLines.push_back(Node->Callee.empty() ? Lines.ofNode(*Node) : 0);

  std::vector<const loopir::Stmt *> Listed;
  loopir::ListingStyle Style;
  Style.Lines = &Listed;
  Style.Describe = [&](const loopir::Instance &Own) {
    unsigned Line = Lines.ofInstance(Own);
    return Line ? "line " + std::to_string(Line) : "";
  };
  Account.NewLoops = listProgram(Lowered, Style);
  for (const loopir::Stmt *Own : Listed)
    Account.NewLoopLines.push_back(Lines.ofStmt(Lowered, *Own));
}

} // namespace polly
