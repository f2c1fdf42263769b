// The checks that different arrays are different bytes.

#include "polly/extract/Memory.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace polly {

static Expr areDisjoint(const ExprRange &A, const ExprRange &B) {
  return atLeast(B.Min, A.Max + 1) || atLeast(A.Min, B.Max + 1);
}

/// A pointer that alias analysis may take to stand for all iterations.
static Value *objectOf(const Reference &R) {
  return R.Address.RowLoad ? R.Address.RowLoad : R.Address.Base;
}

bool Memory::mayAlias(const Reference &A, Value *Pointer,
                      const Instruction *Other) const {
  if (A.At->hasMetadata(LLVMContext::MD_invariant_load) ||
      Other->hasMetadata(LLVMContext::MD_invariant_load))
    return false;
  auto Anywhere = [&](Value *Object, const Instruction *Access) {
    AAMDNodes Tags = Access->getAAMetadata();
    if (DeclaresScopes)
      Tags.Scope = Tags.NoAlias = nullptr;
    return MemoryLocation::getBeforeOrAfter(Object, Tags);
  };
  auto IsConstant = [&](Value *Object) {
    const auto *Global = dyn_cast<GlobalVariable>(Object);
    return Global && Global->isConstant();
  };
  return !IsConstant(objectOf(A)) && !IsConstant(Pointer) &&
         !X.AA.isNoAlias(Anywhere(objectOf(A), A.At), Anywhere(Pointer, Other));
}

bool Memory::mayAlias(const Group &A, const Group &B) const {
  for (unsigned I : A.Members)
    for (unsigned J : B.Members)
      if ((References[I].Modelled.IsWrite || References[J].Modelled.IsWrite) &&
          mayAlias(References[I], objectOf(References[J]), References[J].At))
        return true;
  return false;
}

void Memory::addGuardRead(LoadInst *Load, ExprRange Range) {
  GuardReads.push_back({Load, std::move(Range)});
}

bool Memory::protectGuardReads() {
  for (GuardRead &Read : GuardReads) {
    for (; Read.Checked < References.size(); ++Read.Checked) {
      const Reference &R = References[Read.Checked];
      if (!R.Modelled.IsWrite || isPrivate(R.Address.Base) ||
          !mayAlias(R, Read.Load->getPointerOperand(), Read.Load))
        continue;
      std::optional<Extent> Bytes =
          R.Modelled.IsIndirect || R.Address.RowLoad
              ? std::nullopt
              : Guard.extentOf(R.Address.Value, R.Domain, R.At);
      if (!Bytes)
        return X.refuse(R.At, ReasonKind::UnboundedAccess,
                        "a store may overwrite a bound or a pointer");
      Expr Base = Names.address(R.Address.Base);
      ExprRange Written{Base + Bytes->Min,
                        Base + Bytes->Max + (bytesOf(R) - 1)};
      if (!Guard.require(
              areDisjoint(Written, Read.Range), Check::Kind::Overlap, R.At,
              "'" + sourceName(R.Address.Base, "array") +
                  "' does not overlap a size or a pointer that the nest loads"))
        return false;
    }
  }
  return true;
}

/// Of a table of rows, the addresses of the table itself.
ExprRange Memory::addressesOf(const Group &G) {
  const Array &A = X.Model.Arrays[G.Array];
  Expr Base = Names.address(first(G).Address.Base);
  if (A.K != Array::Kind::Rows)
    return {Base + G.Bytes.Min, Base + G.Bytes.Max};
  Base = Base + A.TableOffset;
  return {Base + G.Rows.Min * A.Strides[0],
          Base + G.Rows.Max * A.Strides[0] + (X.DL.getPointerSize() - 1)};
}

bool Memory::separateArrays(const std::vector<Group> &Groups) {
  for (const auto &[Number, A] : enumerate(Groups)) {
    // That the range can be computed shows that no address wraps around.
    if (A.IsWritten && A.IsBounded &&
        !Guard.require(!A.Bytes.Exists || atLeast(A.Bytes.Max, A.Bytes.Min),
                       Check::Kind::Overflow, first(A).At,
                       "the size of '" + X.Model.Arrays[A.Array].Name +
                           "' fits 64 bits"))
      return false;
    for (const Group &B : ArrayRef(Groups).take_front(Number)) {
      if (!mayAlias(A, B))
        continue;
      if (!A.IsBounded || !B.IsBounded)
        return X.refuse(first(A.IsBounded ? B : A).At,
                        ReasonKind::UnboundedAccess,
                        "'" + X.Model.Arrays[A.Array].Name + "' may overlap '" +
                            X.Model.Arrays[B.Array].Name +
                            "' at a subscript that data decides; 'restrict' "
                            "would rule that out");
      if (!first(A).Address.RowLoad && !first(B).Address.RowLoad &&
          !Guard.require(!A.Bytes.Exists || !B.Bytes.Exists ||
                             areDisjoint(addressesOf(A), addressesOf(B)),
                         Check::Kind::Overlap, first(A).At,
                         "'" + X.Model.Arrays[A.Array].Name +
                             "' does not overlap '" +
                             X.Model.Arrays[B.Array].Name + "'"))
        return false;
    }
  }
  return true;
}

bool Memory::separateRows(const std::vector<Group> &Groups) {
  auto HasRows = [&](const Group &G) { return first(G).Address.RowLoad; };
  if (none_of(Groups, HasRows))
    return protectGuardReads();
  Check Walk{
      Check::Kind::Overlap, 1, {}, "no written row overlaps anything else", {}};
  for (const Group &G : Groups) {
    if (!G.IsBounded)
      return X.refuse(first(G).At, ReasonKind::UnboundedAccess,
                      "a subscript that data decides may hit a row");
    if (HasRows(G))
      Walk.Spans.push_back({G.Array, G.Rows, G.Bytes, G.IsWritten});
    Walk.Spans.push_back(
        {NoIndex, {}, addressesOf(G), G.IsWritten && !HasRows(G)});
  }
  for (const GuardRead &Read : GuardReads)
    Walk.Spans.push_back({NoIndex, {}, Read.Range, false});
  X.Model.Guard.push_back(std::move(Walk));
  return true;
}

} // namespace polly
