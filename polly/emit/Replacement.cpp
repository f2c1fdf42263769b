#include "polly/emit/Replacement.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly {

std::string problemWithCallee(const Module &M, StringRef Callee) {
  if (Callee.empty() || isDigit(Callee[0]) ||
      !all_of(Callee, [](char C) { return isAlnum(C) || C == '_'; }))
    return "is no identifier";
  const GlobalValue *Known = M.getNamedValue(Callee);
  if (Known && (!isa<Function>(Known) || !Known->hasExternalLinkage()))
    return "names something other than an external function";
  return "";
}

static Value *listOf(Builder &B, Type *T, ArrayRef<Value *> Values) {
  Value *List = B.local(T, std::max<size_t>(Values.size(), 1));
  for (auto [Place, V] : enumerate(Values))
    B.CreateStore(V, B.CreateConstGEP1_32(T, List, Place));
  return List;
}

void emitReplacement(Emitter &E, const std::string &Callee) {
  Builder &B = E.B;
  SmallVector<Value *> Parameters, Arrays, Strides, Inputs;
  for (const auto &[Number, P] : enumerate(E.S.Parameters))
    if (P.isSize())
      Parameters.push_back(E.Variables[Number]);
  for (const auto &[Number, A] : enumerate(E.S.Arrays)) {
    bool IsShared = A.Base != NoIndex || A.K == Array::Kind::Result;
    Arrays.push_back(IsShared ? E.Bases[Number]
                              : ConstantPointerNull::get(B.getPtrTy()));
    for (const Expr &Stride : A.Strides)
      Strides.push_back(E.integer(Stride));
  }
  for (unsigned Number : usedInputs(E.S))
    Inputs.push_back(listOf(B, E.Inputs[Number]->getType(), E.Inputs[Number]));

  B.callExternal(
      Callee, B.getVoidTy(),
      {listOf(B, B.getInt64Ty(), Parameters), listOf(B, B.getPtrTy(), Arrays),
       listOf(B, B.getInt64Ty(), Strides), listOf(B, B.getPtrTy(), Inputs)});
}

} // namespace polly
