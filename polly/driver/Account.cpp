#include "polly/driver/Account.h"

#include "polly/driver/GuardText.h"
#include "polly/driver/LineLinks.h"
#include "polly/loopir/Listing.h"
#include "polly/loopir/Traversal.h"
#include "polly/lower/BuildLoops.h"
#include "polly/runtime/Trials.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polly {

void accountForRefusal(const Job &J, const Scop &S) {
  if (J.WantsDetails)
    J.Account.Guard = conditionsThatCanFail(S);
}

static void accountForLoops(const Job &J, const loopir::Program &P,
                            const loopir::Block &Body) {
  auto NameOf = [&](loopir::VarId Counter) {
    return StringRef(P.Variables[numberOf(Counter)]);
  };
  auto List = [](std::vector<std::string> &Names, StringRef Name,
                 bool Applies) {
    if (Applies && !is_contained(Names, Name))
      Names.push_back(Name.str());
  };
  Events &Happened = J.Log.Happened;
  for (const loopir::Stmt &S : Body) {
    if (const auto *Branch = S.as<loopir::If>()) {
      accountForLoops(J, P, Branch->Then);
    } else if (const auto *Product = S.as<loopir::Contract>()) {
      append_range(
          J.Account.TileSizes,
          std::array{Product->Rows.BlockTiles * Product->Rows.Width,
                     Product->Columns.BlockTiles * Product->Columns.Width,
                     Product->BlockDepth});
      List(J.Account.VectorLoops, NameOf(Product->Columns.Axes.back().Counter),
           Product->Lanes > 1);
      List(J.Account.ParallelLoops, NameOf(Product->Rows.Axes.back().Counter),
           Product->IsParallel);
      Happened.note(Event::Kernel);
      Happened.note(Event::Threads, Product->IsParallel);
    } else if (const auto *Loop = S.as<loopir::For>()) {
      StringRef Name = NameOf(Loop->Counter);
      bool IsTiled = !Loop->Step.is(1) && Name.consume_back(TileSuffix);
      bool HasLanes = Loop->Group && Loop->Group->Lanes > 1;
      if (IsTiled)
        J.Account.TileSizes.push_back(Loop->Step.value());
      List(J.Account.VectorLoops, Name, HasLanes);
      List(J.Account.ParallelLoops, Name, Loop->IsParallel);
      Happened.note(Event::Tiles, IsTiled || Name.starts_with("tile of"));
      Happened.note(Event::Jam, Loop->Group && Loop->Group->Copies > 1);
      Happened.note(Event::Vectors, HasLanes);
      Happened.note(Event::Threads, Loop->IsParallel);
      accountForLoops(J, P, Loop->Body);
    }
  }
}

/// \p Bytes without the padding of buffers, and with each that has a limit at
/// that limit.
static Expr roughly(const Expr &Bytes) {
  using Kind = Expr::Kind;
  auto At = [&](double Size) {
    return Bytes.evaluate([&](unsigned) { return Size; });
  };
  constexpr double Large = 0x1p24;
  auto IsPadded = [](const Expr &E) {
    return E.kind() == Kind::Mul && E.operand(0).kind() == Kind::FloorDiv &&
           E.operand(0).operand(1).is(loopir::BufferAlignment) &&
           E.operand(1).isConstant();
  };
  if (Bytes.kind() == Kind::Add)
    return roughly(Bytes.operand(0)) + roughly(Bytes.operand(1));
  if (Bytes.kind() == Kind::Max)
    return Bytes.operand(1).is(1)
               ? roughly(Bytes.operand(0))
               : maximum(roughly(Bytes.operand(0)), roughly(Bytes.operand(1)));
  // So much for each worker.
  if (Bytes.kind() == Kind::Mul && Bytes.operand(1).kind() == Kind::Variable)
    return roughly(Bytes.operand(0)) * Bytes.operand(1);
  if (At(Large) == At(2 * Large) &&
      At(Large) > static_cast<double>(loopir::BufferAlignment))
    return static_cast<int64_t>(At(Large));
  if (IsPadded(Bytes))
    return roughly(Bytes.operand(0).operand(0)) *
           (Bytes.operand(1).value() / loopir::BufferAlignment);
  return Bytes.kind() == Kind::Mul
             ? roughly(Bytes.operand(0)) * roughly(Bytes.operand(1))
             : Bytes;
}

static void accountForCPU(const Job &J, const BoundScop &Modelled,
                          const CPUVersions &Own) {
  const Scop &S = Own.All.front().Model;
  const Plan &Chosen = Own.All.front().Chosen;
  const loopir::Program &Lowered = Own.All.front().Lowered;
  std::vector<GuardCondition> &Guard = J.Account.Guard;
  if (Own.Choice.Measured)
    Guard.insert(Guard.begin(), {"work", MeasuredFaster});
  if (!Own.Pays.is(1))
    Guard.insert(Guard.begin(), {"work", describeWorthwhile(S, Own.Pays)});
  if (Own.Choice.NeedsOwnMath)
    Guard.push_back({"work", MathIsKnown});
  J.Account.Transformations = summarize(S, Chosen.Root);
  SetVector<StringRef> InLanes;
  forEachInstr(Lowered.Body, [&](const loopir::Instr &I) {
    if (const auto *Op = std::get_if<loopir::Compute>(&I.Op);
        Op && I.T.Lanes > 1 && Op->Math.runsInLanes())
      InLanes.insert(Op->Math.Lanes == MathLanes::Own
                         ? infoOf(Op->Math.Function).Symbol
                         : "the vector library");
  });
  if (!InLanes.empty())
    J.Account.Transformations.push_back("math in vectors (" +
                                        join(InLanes, ", ") + ")");
  if (Own.All.size() > 1)
    J.Account.Transformations.emplace_back("a second version for small sizes");
  J.Account.EstimatedGain = Own.Gain;
  listWithLines(S, Modelled.IR, Chosen.Root, Lowered, J.Account);
  if (Lowered.Scratch)
    J.Account.ScratchBytes =
        "up to " + roughly(Lowered.Scratch->Bytes).str([&](unsigned Variable) {
          return Lowered.Variables[Variable];
        });
}

static void accountForDevice(const Job &J, const Offload &Own) {
  size_t Kernels = Own.Code.Kernels.size();
  std::vector<std::string> &Steps = J.Account.Transformations;
  if (!Steps.empty())
    Steps.front().insert(0, "on the CPU: ");
  Steps.insert(Steps.begin(),
               formatv("{0} {1} kernel{2} for a GPU", Kernels,
                       J.Log.Opts.usesOpenCL() ? "SPIR-V" : "PTX",
                       Kernels == 1 ? "" : "s"));
  J.Account.DeviceLoops = listProgram(Own.Program);
}

void accountForCode(const Job &J, const BoundScop &Modelled,
                    const CPUVersions *OnCPU, const Offload *OnDevice) {
  J.Log.Happened.note(Event::Code);
  J.Log.Happened.note(Event::Offload, OnDevice);
  if (OnCPU)
    accountForLoops(J, OnCPU->All[0].AsBuilt, OnCPU->All[0].AsBuilt.Body);
  if (!J.WantsDetails)
    return;
  J.Account.Guard = OnCPU && !J.Log.Opts.offloads()
                        ? conditionsThatCanFail(OnCPU->All.front().Model,
                                                OnCPU->Choice.Worthwhile)
                        : conditionsThatCanFail(Modelled.Model);
  if (OnCPU)
    accountForCPU(J, Modelled, *OnCPU);
  if (OnDevice)
    accountForDevice(J, *OnDevice);
}

} // namespace polly
