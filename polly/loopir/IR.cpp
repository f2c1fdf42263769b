#include "polly/loopir/IR.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace polly::loopir {

VarId Program::addVariable(std::string Name) {
  Variables.push_back(std::move(Name));
  return VarId(Variables.size() - 1);
}

BufferId Program::addBytes(std::string Name) {
  Buffers.push_back({Buffer::Kind::Local, std::move(Name), {1}, 0});
  return BufferId(Buffers.size() - 1);
}

TypeId Program::indexType() {
  size_t Place =
      find_if(Types, [](const ValueType &T) { return T.Name == "i64"; }) -
      Types.begin();
  if (Place == Types.size())
    Types.push_back({"i64", 8, true});
  return TypeId(Place);
}

Expr Program::offsetOf(const Address &Place) const {
  const Buffer &Own = (*this)[Place.Buffer];
  Expr Offset;
  for (size_t D = Own.K == Buffer::Kind::Rows; D < Place.Subscripts.size(); ++D)
    Offset = Offset + Place.Subscripts[D] * Own.Strides[D];
  return Offset;
}

} // namespace polly::loopir
