#include "polly/lower/UnrollAndJam.h"

#include "polly/loopir/Traversal.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

/// Outer jams go first, so that their copies are the outer ones too.
static void unrollAndJam(Block &Body) {
  Block Flat;
  for (Stmt &S : Body) {
    auto *Own = S.as<Jam>();
    if (Own)
      rewrite(Own->Body, [&](Stmt &Inner, Block &Out) {
        const auto *One = Inner.as<Instance>();
        for (unsigned Copy = 0; One && Copy < Own->Copies; ++Copy)
          substitute(*Out.emplace_back(*One).as<Instance>(), Own->Counter,
                     Copy);
        return One;
      });
    forEachBody(S, [](Block &Inner) { unrollAndJam(Inner); });
    if (Own)
      std::move(Own->Body.begin(), Own->Body.end(), std::back_inserter(Flat));
    else
      Flat.push_back(std::move(S));
  }
  Body = std::move(Flat);
}

void unrollAndJam(Program &P) { unrollAndJam(P.Body); }

} // namespace polly
