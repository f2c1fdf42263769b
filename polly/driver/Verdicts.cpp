#include "polly/driver/Verdicts.h"

#include "polly/driver/NonAffine.h"
#include "polly/driver/Places.h"
#include "polly/driver/Remarks.h"
#include "polly/driver/Selection.h"
#include "polly/driver/SelfTime.h"
#include "polly/exchange/Describe.h"
#include "polly/exchange/Files.h"
#include "polly/exchange/Phrases.h"
#include "polly/extract/SourceText.h"
#include "polly/extract/prepare/Screen.h"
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

Verdicts::Verdicts(Function &F, const Function &Body, const LoopInfo &LI,
                   Journal &Log, FunctionAnalysisManager &FAM)
    : Names(Body, LI), F(F), Log(Log), WantsDetails(wantsDetails(F, Log)),
      Advice(F, Log.Opts, FAM) {
  if (wantsPicture(F, Log.Opts))
    Drawing.emplace(Body, LI);
}

NestReport Verdicts::open(ArrayRef<Loop *> Run) const {
  NestReport Account;
  Account.Function = F.getName();
  Account.SourceFunction = readableName(F);
  Account.Region = Names.of(Run);
  locate(Account, startOf(*Run.front()));
  // Before the loops are marked as the originals of a fast version.
  for (const Loop *L : WantsDetails ? Run : ArrayRef<Loop *>())
    Account.EstimatedWork += estimateWork(*L, F);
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

void Verdicts::advise(const Loop &L, const Reason &Why, NestReport &Account) {
  const Options &Opts = Log.Opts;
  // A trial takes the path of the optimizer's own choices.
  if (!Opts.Advise || !(Log.keepsNests() || wantsRefusals(F)) || Opts.Export ||
      Opts.Import || Opts.LastStep < Step::Code || obstacleIn(F) ||
      (Account.IsInSystemHeader && !Opts.ReportSystemHeaders))
    return;
  Account.Obstacles.front().Advice = Advice.adviceOn(L, Why);
  if (Why.Kind == ReasonKind::SingleLoop) {
    SingleLoops.push_back(L.getHeader());
    TheirVerdicts.push_back(All.size());
  }
}

void Verdicts::findLimits() {
  for (auto [Place, Limit] : zip(TheirVerdicts, Advice.limitsOf(SingleLoops)))
    All[Place].second.Limit = Limit;
}

void Verdicts::refuse(ArrayRef<Loop *> Run, NestReport Account,
                      const Reason &Why, const TargetLibraryInfo &TLI) {
  constexpr size_t MostObstacles = 20;
  if (!WantsDetails)
    return;
  Account.Transformations.clear();
  DebugLoc Start = startOf(*Run.front());
  Account.Obstacles = {obstacleFor(Why, Start)};
  if (std::string Detail = explainNonAffine(Why, *Run.front()); !Detail.empty())
    Account.Obstacles.front().Message.insert(
        std::min(Why.Message.find(';'), Why.Message.size()), ": " + Detail);
  if (Run.size() == 1)
    advise(*Run.front(), Why, Account);
  if (Log.Opts.ListAllObstacles)
    for (const BasicBlock *Block : Run.front()->blocks())
      for (const Instruction &I : *Block)
        if (std::optional<Reason> More = screenEffects(I, TLI);
            More && &I != Why.Cause && Account.Obstacles.size() < MostObstacles)
          Account.Obstacles.push_back(obstacleFor(*More, Start));
  record(Run, Account);
}

void Verdicts::refuseCycle(const Instruction &Jump) {
  NestReport &Own = All.emplace_back(Jump.getDebugLoc(), NestReport()).second;
  Own.Function = F.getName();
  Own.SourceFunction = readableName(F);
  locate(Own, Jump.getDebugLoc());
  Own.Obstacles = {obstacleFor(reasonAt(&Jump, ReasonKind::IrregularControlFlow,
                                        "it has several entries"),
                               Jump.getDebugLoc())};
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
