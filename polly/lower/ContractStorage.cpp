#include "polly/lower/ContractStorage.h"

#include "polly/loopir/Traversal.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

namespace {

class StorageContraction {
public:
  explicit StorageContraction(const Layouts &Temporaries)
      : Temporaries(Temporaries) {}

  /// \p Body is that of the loop \p Owner, or the program's.
  void run(Block &Body, std::optional<VarId> Owner) {
    for (Stmt &S : Body)
      run(S);
    for (const auto &[Id, L] : Temporaries)
      if (L.Owner == Owner && !L.LivesIn)
        Body.insert(Body.begin(),
                    Allocate{Id, L.Bytes,
                             L.IsOnStack ? Allocate::Space::Stack
                                         : Allocate::Space::Scratch});
  }

private:
  void run(Stmt &S) {
    if (auto *Loop = S.as<For>()) {
      Slots[Loop->Counter] = Loop->Group ? exprOf(Loop->Group->Slot) : 0;
      forEachBody(S, [&](Block &Body) { run(Body, Loop->Counter); });
    } else if (auto *Own = S.as<Instance>()) {
      run(*Own);
    } else if (auto *Product = S.as<Contract>()) {
      run(Product->Update);
    } else {
      forEachBody(S, [&](Block &Body) {
        for (Stmt &Inner : Body)
          run(Inner);
      });
    }
  }

  void run(Instance &Own) {
    for (Instr &I : Own.Code) {
      MemoryAccess *Access = accessOf(I);
      auto Found =
          Access ? Temporaries.find(Access->Place.Buffer) : Temporaries.end();
      if (Found == Temporaries.end())
        continue;
      for (auto [Subscript, D] :
           zip_equal(Access->Place.Subscripts, Found->second.Dimensions))
        Subscript = D.GroupOf ? Slots.at(*D.GroupOf) : Subscript - D.Origin;
    }
  }

  const Layouts &Temporaries;
  /// By the counter of the loop.
  std::map<VarId, Expr> Slots;
};

} // namespace

void contractStorage(Program &P, const Layouts &Temporaries) {
  for (const auto &[Id, L] : Temporaries)
    for (const Layout::Dimension &D : L.Dimensions)
      P.Buffers[numberOf(Id)].Strides.push_back(D.Stride);
  StorageContraction(Temporaries).run(P.Body, std::nullopt);
}

} // namespace polly
