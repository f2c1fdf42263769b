#include "polly/driver/Account.h"

#include "polly/lower/Listing.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace polly {

void accountForModel(const Job &J, const Scop &S) {
  J.Log.Happened.note(Event::Model);
  J.Account.IsModelled = true;
  J.Account.Guard.clear();
  for (const Check &C : S.Guard) {
    if (!J.IsHeard ||
        (C.Condition.is(1) && C.Spans.empty() && C.K != Check::Kind::Data))
      continue;
    std::string Meaning = describe(S, C);
    if (none_of(J.Account.Guard, [&](const GuardCondition &Known) {
          return Known.Meaning == Meaning;
        }))
      J.Account.Guard.push_back({nameOf(C.K), std::move(Meaning)});
  }
}

static void accountForLoops(const Job &J, const Code &C) {
  auto List = [](std::vector<std::string> &Names, const std::string &Name,
                 bool Applies) {
    if (Applies && !is_contained(Names, Name))
      Names.push_back(Name);
  };
  bool IsKernel = C.K == Code::Kind::Kernel;
  const Contraction &Blocks = C.Product.Blocks;
  if (IsKernel)
    append_range(J.Account.TileSizes,
                 std::array{Blocks.BlockRowTiles * Blocks.TileRows,
                            Blocks.BlockColumnTiles * Blocks.tileColumns(),
                            Blocks.BlockDepth});
  else if (C.Step > 1)
    J.Account.TileSizes.push_back(C.Step);
  List(J.Account.VectorLoops, IsKernel ? C.Product.Columns.back().Name : C.Name,
       (IsKernel ? Blocks.Lanes : C.Lanes) > 1);
  List(J.Account.ParallelLoops, IsKernel ? C.Product.Rows.back().Name : C.Name,
       C.IsParallel);
  Events &Happened = J.Log.Happened;
  Happened.note(Event::Kernel, IsKernel);
  Happened.note(Event::Tiles,
                C.Step > 1 || StringRef(C.Name).starts_with("tile of"));
  Happened.note(Event::Jam, C.Copies > 1);
  Happened.note(Event::Vectors, C.Lanes > 1);
  Happened.note(Event::Threads, C.IsParallel);
  // The second body of a loop repeats the first.
  for (const Code &Child :
       ArrayRef(C.Children)
           .take_front(C.K == Code::Kind::For ? 1 : C.Children.size()))
    accountForLoops(J, Child);
}

void accountForCode(const Job &J, const Scop &S, const Plan &Chosen,
                    const Program &Lowered) {
  J.Log.Happened.note(Event::Code);
  accountForLoops(J, Lowered.Root);
  if (!J.IsHeard)
    return;
  accountForModel(J, S);
  if (!Chosen.Worthwhile.is(1))
    J.Account.Guard.insert(J.Account.Guard.begin(),
                           {"work", describeWorthwhile(S, Chosen.Worthwhile)});
  J.Account.Transformations = summarize(S, Chosen.Root);
  J.Account.NewLoops = listProgram(S, Lowered);
}

} // namespace polly
