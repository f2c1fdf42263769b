#include "polly/model/Destination.h"

#include "llvm/ADT/STLExtras.h"

using namespace polly::isl;

namespace polly {

std::vector<PwAff> subscriptsIn(const Destination &Output, const Access &A) {
  PwMultiAff Element;
  for (const PwAff &Subscript : A.Subscripts) {
    PwMultiAff Own = take(isl_pw_multi_aff_from_pw_aff, Subscript);
    Element =
        Element ? take(isl_pw_multi_aff_flat_range_product, Element, Own) : Own;
  }
  std::vector<PwAff> Subscripts;
  Subscripts.reserve(Output.Subscripts.size());
  for (const PwAff &Subscript : Output.Subscripts)
    Subscripts.push_back(
        take(isl_pw_aff_pullback_pw_multi_aff, Subscript, Element));
  return Subscripts;
}

} // namespace polly
