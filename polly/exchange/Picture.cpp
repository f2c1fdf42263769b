#include "polly/exchange/Picture.h"

#include "polly/exchange/Files.h"
#include "polly/exchange/Phrases.h"
#include "polly/extract/LLVMVersions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/ModuleSlotTracker.h"

using namespace llvm;

namespace polly {

/// A label whose lines are flush left. Each is a string of its own, since
/// Graphviz limits their length.
static std::string labelOf(ArrayRef<std::string> Lines) {
  constexpr size_t Width = 90, MostLines = 300;
  std::string Label = "\"\"";
  for (const std::string &Line : Lines.take_front(MostLines)) {
    Label += " + \"";
    size_t Column = 0;
    for (char C : asUnicode(StringRef(Line).take_front(10 * Width))) {
      if (++Column > Width && C == ' ') {
        Label += "\\l   ";
        Column = 0;
      }
      if (C == '"' || C == '\\')
        Label += '\\';
      Label += C == '&' ? "&amp;" : std::string(1, uint8_t(C) < ' ' ? ' ' : C);
    }
    Label += "\\l\"";
  }
  return Label + (Lines.size() > MostLines ? " + \"...\\l\"" : "");
}

Picture::Picture(const Function &F, const LoopInfo &LI) : Clusters(1) {
  auto Around = [&](const Loop *L) {
    return L ? ClusterOf[L->getHeader()] : 0;
  };
  for (const Loop *L : LI.getLoopsInPreorder()) {
    Clusters[Around(L->getParentLoop())].Inner.push_back(Clusters.size());
    ClusterOf[L->getHeader()] = Clusters.size();
    Clusters.emplace_back();
  }
  DenseMap<const BasicBlock *, unsigned> Numbers;
  for (const BasicBlock &Block : F)
    Numbers.try_emplace(&Block, Numbers.size());
  ModuleSlotTracker Slots = slotsOf(F.getParent());
  Slots.incorporateFunction(F);
  for (const BasicBlock &Block : F) {
    Clusters[Around(LI.getLoopFor(&Block))].Nodes.push_back(Nodes.size());
    Node &Own = Nodes.emplace_back();
    raw_string_ostream Name(Own.Name);
    Block.printAsOperand(Name, /*PrintType=*/false, Slots);
    for (const Instruction &I : Block) {
      std::string Text;
      raw_string_ostream OS(Text);
      I.print(OS, Slots);
      Own.Instructions.push_back(StringRef(Text).split(", !").first.str());
    }
    for (const BasicBlock *Next : successors(&Block))
      Own.Successors.push_back(Numbers[Next]);
  }
}

void Picture::mark(const BasicBlock *Header, const NestReport &Verdict) {
  if (!ClusterOf.contains(Header))
    return;
  Cluster &Own = Clusters[ClusterOf[Header]];
  Own.Label = {placeOf(Verdict),
               (Verdict.IsModelled ? "modelled, " : "") + verdictOf(Verdict)};
  if (Verdict.isOptimized())
    Own.Color = "#c7ebc7";
  else
    Own.Color = Verdict.IsModelled ? "#cfe3f7" : "#f9d3cd";
}

void Picture::write(raw_ostream &OS, unsigned Number,
                    bool ShowsInstructions) const {
  const Cluster &Own = Clusters[Number];
  for (unsigned Member : Own.Nodes) {
    std::vector<std::string> Lines{Nodes[Member].Name};
    if (ShowsInstructions)
      append_range(Lines, Nodes[Member].Instructions);
    OS << "n" << Member << " [label=" << labelOf(Lines) << "];\n";
  }
  for (unsigned Inner : Own.Inner) {
    const Cluster &Loop = Clusters[Inner];
    OS << "subgraph cluster_" << Inner << " {\nlabel=" << labelOf(Loop.Label)
       << ";\n";
    if (Loop.Color)
      OS << "style=filled; fillcolor=\"" << Loop.Color << "\";\n";
    else
      OS << "style=dashed;\n";
    write(OS, Inner, ShowsInstructions);
    OS << "}\n";
  }
}

std::string Picture::toDOT(const std::string &Title,
                           bool ShowsInstructions) const {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "digraph {\nlabel=" << labelOf(Title)
     << ";\nlabelloc=t; labeljust=l; fontname=Helvetica;\n"
     << "node [shape=box, style=filled, fillcolor=white, fontname=Courier, "
        "fontsize=10];\n";
  write(OS, 0, ShowsInstructions);
  for (const auto &[From, Own] : enumerate(Nodes))
    for (unsigned To : Own.Successors)
      OS << "n" << From << " -> n" << To << ";\n";
  return Text + "}\n";
}

} // namespace polly
