#include "polly/normalize/Offsets.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

bool assumeOffsetsNotNegative(Scop &S, ArrayRef<Dependence> Dependences) {
  size_t Checks = S.Guard.size();
  Set Everything(isl_set_universe(isl_space_set_alloc(S.Ctx, 0, 0)));
  for (const Dependence &D : Dependences) {
    // A nest may have a plan for all offsets, which the check would cost it.
    if (D.Signs.size() != 1 || D.Level != 0 || D.IsForward ||
        D.SourceAccess == D.TargetAccess ||
        S.Statements[D.Source].Loops.size() > 1)
      continue;
    Set Occurs = parametersOf(take(isl_map_domain, D.pairs()));
    for (unsigned Number = 0; Number < S.Parameters.size(); ++Number) {
      if (!involvesVariable(Occurs, Number))
        continue;
      Set Usual = parametersOf(
          take(isl_pw_aff_nonneg_set, variableOn(Everything, Number)));
      if (provenEmpty(Occurs & Usual) && narrowContext(S, Usual))
        break;
    }
  }
  return S.Guard.size() > Checks;
}

} // namespace polly
