// The checks that different arrays are different bytes.

#include "polly/extract/memory/Memory.h"

#include "polly/extract/Library.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace polly {

static Expr areDisjoint(const ExprRange &A, const ExprRange &B) {
  return atLeast(B.Min, A.Max + 1) || atLeast(A.Min, B.Max + 1);
}

/// A pointer that alias analysis may take to stand for all iterations.
static Value *objectOf(const Reference &R) {
  if (isa<ConstantPointerNull>(R.Address.Base))
    return getLoadStorePointerOperand(R.At);
  return R.Address.RowLoad ? R.Address.RowLoad : R.Address.Base;
}

AAMDNodes Memory::tagsOf(const Instruction &Access) const {
  AAMDNodes Tags = Access.getAAMetadata();
  if (DeclaresScopes)
    Tags.Scope = Tags.NoAlias = nullptr;
  return Tags;
}

bool Memory::aliasesAlike(const Reference &A, const Reference &B) const {
  auto KindOf = [&](const Reference &R) {
    return std::tuple(objectOf(R), R.Modelled.IsWrite, tagsOf(*R.At),
                      R.At->hasMetadata(LLVMContext::MD_invariant_load));
  };
  return KindOf(A) == KindOf(B);
}

bool Memory::mayAlias(const Reference &A, Value *Pointer,
                      const Instruction *Other) const {
  if (A.At->hasMetadata(LLVMContext::MD_invariant_load) ||
      Other->hasMetadata(LLVMContext::MD_invariant_load))
    return false;
  auto Anywhere = [&](Value *Object, const Instruction *Access) {
    return MemoryLocation::getBeforeOrAfter(Object, tagsOf(*Access));
  };
  auto IsConstant = [&](Value *Object) {
    const auto *Global = dyn_cast<GlobalVariable>(Object);
    return Global && Global->isConstant();
  };
  return !IsConstant(objectOf(A)) && !IsConstant(Pointer) &&
         !X.AA.isNoAlias(Anywhere(objectOf(A), A.At), Anywhere(Pointer, Other));
}

bool Memory::mayAlias(const Group &A, const Group &B) const {
  for (unsigned I : A.Kinds)
    for (unsigned J : B.Kinds)
      if ((References[I].Modelled.IsWrite || References[J].Modelled.IsWrite) &&
          mayAlias(References[I], objectOf(References[J]), References[J].At))
        return true;
  return false;
}

void Memory::addGuardRead(Instruction *Access, ExprRange Range) {
  GuardReads.push_back({Access, std::move(Range)});
}

void Memory::readSwappedCells() {
  for (const Swaps::Cell &Own : Values.Swapped.cells()) {
    Expr Address = Names.address(Own.Base) + Own.Offset;
    addGuardRead(Own.Store, {Address, Address + 7});
  }
}

/// Whether the type of \p Access says that it is to a member of a structure.
static bool isMember(const Instruction &Access) {
  const MDNode *Tag = Access.getMetadata(LLVMContext::MD_tbaa);
  return Tag && Tag->getNumOperands() >= 3 &&
         isa<LoadInst, StoreInst>(Access) &&
         Tag->getOperand(0) != Tag->getOperand(1);
}

/// errno is memory like any other, and any pointer to an int may name it.
bool Memory::mayBeErrno(const Instruction *Access, Value *Object) const {
  constexpr unsigned ErrnoBytes = 4;
  if (!ErrnoCall || isMember(*Access) ||
      (!isa<MemIntrinsic>(Access) &&
       X.DL.getTypeStoreSize(getLoadStoreType(Access)) > ErrnoBytes))
    return false;
  const Value *Origin = getUnderlyingObject(Object);
  const auto *Global = dyn_cast<GlobalVariable>(Origin);
  AAMDNodes Tags;
  Tags.TBAA = Access->getAAMetadata().TBAA;
  return !isIdentifiedFunctionLocal(Origin) &&
         !(Global && !Global->isDeclaration()) &&
         isModSet(X.AA.getModRefInfo(
             ErrnoCall, MemoryLocation::getBeforeOrAfter(Object, Tags)));
}

bool Memory::mayBeErrno(const Group &G) const {
  return any_of(G.Members, [&](unsigned Member) {
    return mayBeErrno(References[Member].At, objectOf(References[Member]));
  });
}

/// Whether the base of \p G points into the object that its members access.
bool Memory::staysInObject(const Group &G) const {
  return all_of(G.Members, [&](unsigned Member) {
    const Reference &R = References[Member];
    Value *Pointer = getLoadStorePointerOperand(R.At);
    while (Pointer && Values.Fixed.representative(Pointer) != R.Address.Base) {
      auto *Step = dyn_cast<GEPOperator>(Pointer);
      Pointer =
          Step && Step->isInBounds() ? Step->getPointerOperand() : nullptr;
    }
    return Pointer != nullptr;
  });
}

std::optional<ExprRange> Memory::errnoBytes(const Instruction *At) {
  if (errnoFunction(*At->getModule()).empty()) {
    X.refuse(At, ReasonKind::OpaqueCall, "it may access errno");
    return std::nullopt;
  }
  Expr Address = Names.errnoAddress();
  return ExprRange{Address, Address + 3};
}

bool Memory::separateFromErrno(const ExprRange &Bytes, Instruction *At,
                               const std::string &Name) {
  std::optional<ExprRange> Errno = errnoBytes(At);
  return Errno &&
         Guard.require(areDisjoint(Bytes, *Errno), Check::Kind::Overlap, At,
                       "errno does not overlap " + Name);
}

/// Nothing but its own name reaches a private local, and it has no address that
/// the guard could check.
bool Memory::keepGuardOffLocals() {
  for (const GuardRead &Read : GuardReads) {
    const Value *Object = getUnderlyingObject(
        getLoadStorePointerOperand(Read.Access), /*MaxLookup=*/0);
    for (const Reference &R : References)
      if (R.Modelled.IsWrite && R.Address.Base == Object &&
          isPrivate(R.Address.Base))
        return X.refuse(R.At, ReasonKind::UnboundedAccess,
                        "a store may overwrite a bound or a pointer");
  }
  return true;
}

/// A store, and those that move along with it, from Below to Above bytes away.
struct Memory::Stores {
  const Reference *First;
  int64_t Below, Above;
};

/// Of those that are new to \p Read.
std::vector<Memory::Stores> Memory::storesThatMayHit(GuardRead &Read) const {
  std::vector<Stores> Found;
  for (; Read.Checked < References.size(); ++Read.Checked) {
    const Reference &R = References[Read.Checked];
    if (!R.Modelled.IsWrite || R.At == Read.Access ||
        isPrivate(R.Address.Base) ||
        !mayAlias(R, getLoadStorePointerOperand(Read.Access), Read.Access))
      continue;
    // A size may well lie between two fields that are written.
    auto MovesAlong = [&](const Stores &Other) {
      const Reference &First = *Other.First;
      return First.Address.Base == R.Address.Base && !First.Address.RowLoad &&
             !R.Address.RowLoad && !R.Modelled.IsIndirect &&
             First.Domain.get() == R.Domain.get() &&
             !Names.isInvariant(R.Address.Value) &&
             (R.Address.Value - First.Address.Value).isConstant() &&
             std::abs((R.Address.Value - First.Address.Value).constant()) <
                 (R.Address.Value - R.Address.Value.constant()).content();
    };
    auto Same = find_if(Found, MovesAlong);
    Stores &Own =
        Same == Found.end() ? Found.emplace_back(Stores{&R, 0, 0}) : *Same;
    int64_t Gap = (R.Address.Value - Own.First->Address.Value).constant();
    Own.Below = std::min(Own.Below, Gap);
    Own.Above = std::max(Own.Above, Gap + bytesOf(R) - 1);
  }
  return Found;
}

bool Memory::protectGuardReads(std::vector<TableRead> *RowTests) {
  const std::string Loaded = "a size or a pointer that the nest loads";
  for (GuardRead &Read : GuardReads) {
    Value *Pointer = getLoadStorePointerOperand(Read.Access);
    if (!std::exchange(Read.IsCheckedAgainstErrno, true) &&
        mayBeErrno(Read.Access, Pointer) &&
        !separateFromErrno(Read.Range, Read.Access, Loaded))
      return false;
    for (const Stores &Own : storesThatMayHit(Read)) {
      const Reference &R = *Own.First;
      bool IsRow = R.Address.RowLoad;
      std::optional<Extent> Bytes =
          R.Modelled.IsIndirect ||
                  (IsRow && (!RowTests || R.Modelled.IsUncertain))
              ? std::nullopt
              : Guard.extentOf(R.Address.Value, R.Domain, R.At);
      if (!Bytes)
        return X.refuse(R.At, ReasonKind::UnboundedAccess,
                        "a store may overwrite a bound or a pointer");
      Expr Base =
          IsRow ? Expr::variable(EntryVariable) : Names.address(R.Address.Base);
      Expr IsApart = areDisjoint(
          {Base + Bytes->Min + Own.Below, Base + Bytes->Max + Own.Above},
          Read.Range);
      if (IsRow) {
        auto Same = find_if(*RowTests, [&](const TableRead &Test) {
          return Test.At == R.At && Test.Entries[0].Table == R.Address.Base;
        });
        if (Same != RowTests->end())
          Same->Holds = Same->Holds && IsApart;
        else
          RowTests->push_back(
              {R.At,
               R.ownDomain(),
               {{R.Address.Base, R.Address.Row, R.Address.RowLoad->getType()}},
               IsApart});
      } else if (!Guard.require(IsApart, Check::Kind::Overlap, R.At,
                                "'" + X.nameOf(R.Address.Base, "array") +
                                    "' does not overlap " + Loaded)) {
        return false;
      }
    }
  }
  return true;
}

bool Memory::protectTables(std::vector<TableRead> &RowTests) {
  // Only a store to something that the guard has read can end the nest early.
  if (GuardReads.empty())
    return true;
  // It may get there through a row pointer that an earlier store has changed.
  MapVector<Value *, std::pair<LoadInst *, std::vector<Extent>>> Tables;
  for (const Reference &R : References) {
    if (!R.Address.RowLoad || !R.Modelled.IsWrite)
      continue;
    auto &[Load, Entries] = Tables[R.Address.Base];
    Load = R.Address.RowLoad;
    Entries.push_back(Guard.extentOfLinear(R.Address.Row, R.Domain));
  }
  for (const auto &[Base, Table] : Tables) {
    for (const Reference &R : References)
      if (R.Modelled.IsWrite && !R.Address.RowLoad && R.Address.Base == Base &&
          R.Type->isPointerTy() && !Names.isInvariant(R.Address.Value))
        return X.refuse(R.At, ReasonKind::UnknownBase,
                        "it changes a table of row pointers that it follows");
    Extent Entries = hullOf(Table.second);
    Expr Start = Names.address(Base);
    addGuardRead(Table.first,
                 {Start + Entries.Min,
                  Start + Entries.Max + (X.DL.getPointerSize() - 1)});
  }
  return protectGuardReads(&RowTests);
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

/// Leaves it to the loads of \p Read whose range is not known to stay out of
/// \p Written. False if they cannot.
bool Memory::addHazard(const Group &Read, const Group &Written) {
  constexpr size_t MostHazards = 4;
  if (!X.AllowsHazards || Read.IsWritten || !Written.IsBounded ||
      first(Written).Address.RowLoad)
    return false;
  for (unsigned Member : Read.Members) {
    Reference &R = References[Member];
    R.Modelled.MayAlias |=
        R.Modelled.IsIndirect && !R.Reach &&
        any_of(Written.Members, [&](unsigned Other) {
          return References[Other].Modelled.IsWrite &&
                 mayAlias(R, objectOf(References[Other]), References[Other].At);
        });
  }
  std::vector<Hazard> &All = X.Model.Hazards;
  if (none_of(All,
              [&](const Hazard &Own) { return Own.Array == Written.Array; }))
    All.push_back({Written.Array, Written.Bytes});
  return All.size() <= MostHazards;
}

/// Whether the two take turns in the rows of one allocation, as different
/// columns of a matrix do.
Expr Memory::interleave(const Group &A, const Group &B) {
  auto HasGaps = [](const Comb &Own) {
    return !Own.Pitches.empty() && Own.Pitches.back() != Own.Window.count();
  };
  Expr Any = 0;
  for (auto [First, Second] : zip(A.Combs, B.Combs)) {
    if (!HasGaps(First) || !HasGaps(Second))
      continue;
    const Expr &Pitch = (A.IsWritten ? First : Second).Pitches.back();
    Expr Holds = atLeast(Pitch, 1), Divisor = maximum(Pitch, 1);
    auto Remainder = [&](const Expr &E) {
      return E - floorDiv(E, Divisor) * Divisor;
    };
    for (const Expr &Other : concat<const Expr>(First.Pitches, Second.Pitches))
      if (Other != Pitch)
        Holds = Holds && equal(Remainder(Other), 0);
    Expr Gap =
        Remainder(Names.address(first(B).Address.Base) + Second.Window.Min -
                  Names.address(first(A).Address.Base) - First.Window.Min);
    Any = Any || (Holds && atLeast(Gap, First.Window.count()) &&
                  atLeast(Pitch, Gap + Second.Window.count()));
  }
  return Any;
}

/// Whether two views of one buffer walk the same elements, a few steps apart at
/// most. A test for overlap would always fail.
Hint<bool> Memory::walkTogether(const Group &A, const Group &B) {
  auto PathsOf = [&](const Group &G) {
    constexpr size_t MostPaths = 8;
    SmallVector<Polynomial, MostPaths> Paths;
    for (unsigned Member : ArrayRef(G.Members).take_front(MostPaths))
      Paths.push_back(Values.inBuffer(References[Member].Address).Value);
    return Paths;
  };
  if (X.For != Reader::Optimizer || X.JoinsViews ||
      getUnderlyingObject(first(A).Address.Base) !=
          getUnderlyingObject(first(B).Address.Base) ||
      Values.inBuffer(first(A).Address).Base !=
          Values.inBuffer(first(B).Address).Base)
    return false;
  auto IsMoving = [&](const Monomial &M, int64_t) {
    return Names.depthOf(M) > 0;
  };
  auto Others = PathsOf(B);
  return any_of(PathsOf(A), [&](const Polynomial &Own) {
    Polynomial Moving = Own.filter(IsMoving);
    return any_of(Others, [&](const Polynomial &Other) {
      constexpr int64_t MostSteps = 4;
      Polynomial Gap = Own - Other;
      Gap = Gap - Gap.filter(IsMoving);
      int64_t Step = std::max<int64_t>(Moving.content(), 1);
      return Gap.isConstant() && Gap.constant() % Step == 0 &&
             std::abs(Gap.constant()) <= MostSteps * Step &&
             (Gap.isZero() || (Own - Other).isConstant());
    });
  });
}

/// Tests each pair, unless it is shorter to sort all ranges.
bool Memory::separatePairs(
    ArrayRef<std::pair<const Group *, const Group *>> Pairs) {
  constexpr size_t PairsPerArray = 4;
  SetVector<const Group *> All;
  for (auto [A, B] : Pairs)
    All.insert_range(ArrayRef{A, B});
  if (Pairs.size() > PairsPerArray * All.size()) {
    Check &Sorted = X.Model.Guard.emplace_back();
    Sorted.K = Check::Kind::Overlap;
    Sorted.Subject = "no written array overlaps another";
    for (const Group *G : All) {
      ExprRange Bytes = addressesOf(*G);
      Sorted.Spans.push_back({NoIndex,
                              {},
                              {select(G->Bytes.Exists, Bytes.Min, 0),
                               select(G->Bytes.Exists, Bytes.Max, -1)},
                              G->IsWritten});
    }
    return true;
  }
  return all_of(Pairs, [&](auto Pair) {
    auto [A, B] = Pair;
    size_t Before = X.Model.Guard.size();
    if (!Guard.require(!A->Bytes.Exists || !B->Bytes.Exists ||
                           areDisjoint(addressesOf(*A), addressesOf(*B)),
                       Check::Kind::Overlap, first(*A).At,
                       "'" + X.Model.Arrays[A->Array].Name +
                           "' does not overlap '" +
                           X.Model.Arrays[B->Array].Name + "'"))
      return false;
    if (X.Model.Guard.size() > Before)
      X.Model.Guard.back().Otherwise = interleave(*A, *B);
    return true;
  });
}

bool Memory::separateArrays(const std::vector<Group> &Groups) {
  std::vector<std::pair<const Group *, const Group *>> Pairs;
  for (const auto &[Number, A] : enumerate(Groups)) {
    // That the range can be computed shows that no address wraps around.
    if (A.IsWritten && A.IsBounded &&
        !Guard.require(!A.Bytes.Exists || atLeast(A.Bytes.Max, A.Bytes.Min),
                       Check::Kind::Overflow, first(A).At,
                       "the size of '" + X.Model.Arrays[A.Array].Name +
                           "' fits 64 bits"))
      return false;
    if (mayBeErrno(A) && !first(A).Address.RowLoad) {
      std::string Name = "'" + X.Model.Arrays[A.Array].Name + "'";
      if (!A.IsBounded && !staysInObject(A))
        return X.refuse(
            first(A).At, ReasonKind::UnboundedAccess,
            Name + " may reach errno at a subscript that is not affine");
      // A pointer may be just past the end of its object.
      Expr Base = Names.address(first(A).Address.Base);
      if (!separateFromErrno(A.IsBounded ? addressesOf(A)
                                         : ExprRange{Base - 1, Base},
                             first(A).At, Name))
        return false;
    }
    for (const Group &B : ArrayRef(Groups).take_front(Number)) {
      if (!mayAlias(A, B))
        continue;
      if (!first(A).Address.RowLoad && !first(B).Address.RowLoad &&
          walkTogether(A, B).guess())
        return X.refuse(first(A).At, ReasonKind::ImpossibleAssumption,
                        "'" + X.Model.Arrays[A.Array].Name + "' and '" +
                            X.Model.Arrays[B.Array].Name +
                            "' are views of the same elements");
      if ((!A.IsBounded && !addHazard(A, B)) ||
          (!B.IsBounded && !addHazard(B, A)))
        return X.refuse(first(A.IsBounded ? B : A).At,
                        ReasonKind::UnboundedAccess,
                        "'" + X.Model.Arrays[A.Array].Name + "' may overlap '" +
                            X.Model.Arrays[B.Array].Name +
                            "' at a subscript that is not affine");
      auto HasRange = [&](const Group &G) {
        return !first(G).Address.RowLoad &&
               any_of(G.Members, [&](unsigned Member) {
                 return !References[Member].Modelled.IsIndirect ||
                        References[Member].Reach;
               });
      };
      if (HasRange(A) && HasRange(B))
        Pairs.emplace_back(&A, &B);
    }
  }
  return separatePairs(Pairs);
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
                      "a subscript that is not affine may hit a row");
    if (HasRows(G))
      Walk.Spans.push_back({G.Array, G.Rows, G.Bytes, G.IsWritten, G.IsRow});
    Walk.Spans.push_back(
        {NoIndex, {}, addressesOf(G), G.IsWritten && !HasRows(G)});
  }
  // What is swapped is among the written spans.
  for (const GuardRead &Read : GuardReads)
    if (isa<LoadInst>(Read.Access))
      Walk.Spans.push_back({NoIndex, {}, Read.Range, false});
  if (any_of(Groups,
             [&](const Group &G) { return HasRows(G) && mayBeErrno(G); })) {
    std::optional<ExprRange> Errno = errnoBytes(ErrnoCall);
    if (!Errno)
      return false;
    Walk.Spans.push_back({NoIndex, {}, *Errno, true});
  }
  X.Model.Guard.push_back(std::move(Walk));
  return true;
}

} // namespace polly
