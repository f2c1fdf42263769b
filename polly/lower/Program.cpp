#include "polly/lower/Program.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace polly {

bool Code::controlUses(unsigned Other) const {
  return K == Kind::Kernel || Condition.uses(Other) || Range.Min.uses(Other) ||
         Range.Max.uses(Other) || Interior.Min.uses(Other) ||
         Interior.Max.uses(Other) || any_of(Children, [&](const Code &Child) {
           return Child.controlUses(Other);
         });
}

int64_t panelStepBytes(const Scop &S, const std::vector<Operation> &Operations,
                       const std::vector<unsigned> &Operands, unsigned Width) {
  int64_t Bytes = 0;
  for (unsigned Number : Operands)
    Bytes += S.Types[Operations[Number].Type].Bytes;
  return Bytes * Width;
}

Expr alignedSize(const Expr &Bytes) {
  return floorDiv(Bytes + (BufferAlignment - 1), BufferAlignment) *
         BufferAlignment;
}

} // namespace polly
