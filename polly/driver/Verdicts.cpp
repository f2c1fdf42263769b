#include "polly/driver/Verdicts.h"

#include "polly/driver/Remarks.h"
#include "polly/driver/Selection.h"
#include "polly/exchange/Describe.h"
#include "polly/exchange/Files.h"
#include "polly/exchange/ModelText.h"
#include "polly/exchange/Phrases.h"
#include "polly/extract/Screen.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/GraphWriter.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace polly {

static bool isDrawn(const Function &F, const Options &Opts) {
  return Opts.DrawnFunctions.empty() || matches(Opts.DrawnFunctions, F);
}

static bool wantsPicture(const Function &F, const Options &Opts) {
  return (Opts.Draw || Opts.DrawBlocks || Opts.Show || Opts.ShowBlocks) &&
         isDrawn(F, Opts);
}

bool wantsDetails(const Function &F, const Journal &Log) {
  return Log.keepsNests() || Log.Opts.PrintRegions || wantsRemarks(F) ||
         wantsPicture(F, Log.Opts);
}

static void locate(NestReport &Nest, const DILocation *Start) {
  Nest.File = Start ? Start->getFilename() : "";
  Nest.Directory = Start ? Start->getDirectory() : "";
  Nest.Line = Nest.LastLine = Start ? Start->getLine() : 0;
  Nest.Column = Start ? Start->getColumn() : 0;
}

/// Where the loop starts; else the first line inside it, or its function's.
static DebugLoc startOf(const Loop &L) {
  if (DebugLoc Start = L.getStartLoc(); Start && Start.getLine() != 0)
    return Start;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (I.getDebugLoc() && I.getDebugLoc().getLine() != 0)
        return I.getDebugLoc();
  DISubprogram *Around = L.getHeader()->getParent()->getSubprogram();
  return Around ? DILocation::get(Around->getContext(), Around->getLine(), 0,
                                  Around)
                : nullptr;
}

static Obstacle obstacleFor(const Reason &Why) {
  return {Why.Kind, Why.Message, Why.Line, Why.Cause ? toText(*Why.Cause) : ""};
}

Verdicts::Verdicts(const Function &F, const Function &Body, const LoopInfo &LI,
                   Journal &Log)
    : Names(Body, LI), F(F), Log(Log), WantsDetails(wantsDetails(F, Log)) {
  if (wantsPicture(F, Log.Opts))
    Drawing.emplace(Body, LI);
}

NestReport Verdicts::open(ArrayRef<Loop *> Run) const {
  NestReport Account;
  Account.Function = F.getName();
  Account.Region = Names.of(Run);
  locate(Account, startOf(*Run.front()));
  return Account;
}

void Verdicts::record(ArrayRef<Loop *> Run, const NestReport &Account) {
  if (!WantsDetails)
    return;
  for (const Loop *L : Run) {
    auto &[Start, Own] = All.emplace_back(startOf(*L), Account);
    locate(Own, Start);
    Own.LastLine = lastLineOf(L->getBlocks(), Start);
    if (DebugLoc End = L->getLocRange().getEnd();
        End && Start && End->getFile() == Start->getFile())
      Own.LastLine = std::max(Own.LastLine, End.getLine());
    if (Drawing)
      Drawing->mark(L->getHeader(), Own);
  }
}

void Verdicts::refuse(ArrayRef<Loop *> Run, NestReport Account,
                      const Reason &Why, const TargetLibraryInfo &TLI) {
  constexpr size_t MostObstacles = 20;
  if (!WantsDetails)
    return;
  Account.Transformations.clear();
  Account.Obstacles = {obstacleFor(Why)};
  if (Log.Opts.ListAllObstacles)
    for (const BasicBlock *Block : Run.front()->blocks())
      for (const Instruction &I : *Block)
        if (std::optional<Reason> More = screenEffects(I, TLI);
            More && &I != Why.Cause && Account.Obstacles.size() < MostObstacles)
          Account.Obstacles.push_back(obstacleFor(*More));
  record(Run, Account);
}

void Verdicts::refuseCycle(const Instruction &Jump) {
  NestReport &Own = All.emplace_back(Jump.getDebugLoc(), NestReport()).second;
  Own.Function = F.getName();
  locate(Own, Jump.getDebugLoc());
  Own.Obstacles = {obstacleFor(reasonAt(&Jump, ReasonKind::IrregularControlFlow,
                                        "it has several entries"))};
}

static void deliver(const std::string &Prefix, const Function &F,
                    const std::string &Graph, bool IsShown, Journal &Log) {
  std::string Path = asFileName(Prefix + "." + F.getName().str()) + ".dot";
  Log.Happened.note(Event::Picture);
  auto Has = [](StringRef Variable) {
    return !sys::Process::GetEnv(Variable).value_or("").empty();
  };
  if (Log.write(Path, Graph, /*IsAnnounced=*/true) && IsShown &&
      (Has("DISPLAY") || Has("WAYLAND_DISPLAY")))
    DisplayGraph(Path, /*wait=*/false);
}

void Verdicts::draw() {
  const Options &Opts = Log.Opts;
  if (!Drawing || (All.empty() && !Opts.DrawAllFunctions))
    return;
  std::string Title = "Regions of " + F.getName().str();
  if (Opts.Draw || Opts.Show)
    deliver("scops", F, Drawing->toDOT(Title, true), Opts.Show, Log);
  if (Opts.DrawBlocks || Opts.ShowBlocks)
    deliver("scopsonly", F, Drawing->toDOT(Title, false), Opts.ShowBlocks, Log);
}

void Verdicts::publish() {
  draw();
  for (auto &[Start, Nest] : All) {
    if (Log.Opts.PrintRegions)
      Log.print(placeOf(Nest) + ": " +
                (Nest.IsModelled ? "modelled as region " + Nest.Region
                                 : verdictOf(Nest)) +
                "\n");
    if (wantsRemarks(F))
      emitRemarks(F, Start, Nest);
    Log.add(std::move(Nest));
  }
}

void drawResult(Function &F, Journal &Log) {
  if (!isDrawn(F, Log.Opts))
    return;
  DominatorTree DT(F);
  deliver("cfg", F, Picture(F, LoopInfo(DT)).toDOT(F.getName().str(), true),
          /*IsShown=*/true, Log);
}

} // namespace polly
