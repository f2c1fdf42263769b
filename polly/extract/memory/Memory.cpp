// The shapes of the arrays.

#include "polly/extract/memory/Memory.h"

#include "polly/extract/prepare/Screen.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include <numeric>

using namespace llvm;
using namespace polly::isl;

namespace polly {

constexpr unsigned MaxArrays = 128;

Memory::Memory(Extraction &X, Symbols &Names, Evaluator &Values,
               Assumptions &Guard)
    : X(X), Names(Names), Values(Values), Guard(Guard) {
  for (BasicBlock *Block : X.R.Blocks) {
    for (Instruction &I : *Block) {
      DeclaresScopes |= isa<NoAliasScopeDeclInst>(I);
      HasLifetimeMarkers |= isa<LifetimeIntrinsic>(I);
      if (isa<CallInst>(I) && roleOf(I, X.TLI) == Role::SetsErrno)
        ErrnoCall = &I;
    }
  }
}

unsigned Memory::add(Reference R) {
  R.Modelled.Source = X.IR.Accesses.size();
  X.IR.Accesses.push_back(R.At);
  References.push_back(std::move(R));
  return References.size() - 1;
}

int64_t Memory::bytesOf(const Reference &R) const {
  return static_cast<int64_t>(X.DL.getTypeStoreSize(R.Type).getFixedValue());
}

bool Memory::isPrivate(Value *Base) const {
  if (!isa<AllocaInst>(Base) &&
      !(X.R.defines(Base) && isa<CallInst>(Base) &&
        roleOf(*cast<CallInst>(Base), X.TLI) == Role::Allocation))
    return false;
  SmallVector<Value *> Pending{Base};
  SmallVector<const Instruction *> Accesses;
  while (!Pending.empty()) {
    for (Use &U : Pending.pop_back_val()->uses()) {
      auto *User = cast<Instruction>(U.getUser());
      if (isa<LifetimeIntrinsic>(User) ||
          (isa<ICmpInst>(User) && X.R.defines(User) && U == Base &&
           isa<CallInst>(Base) &&
           isa<ConstantPointerNull>(User->getOperand(1))) ||
          (X.RuledOut.contains(User->getParent()) && X.R.defines(Base)))
        continue;
      if (isa<GetElementPtrInst>(User)) {
        Pending.push_back(User);
        continue;
      }
      Role Use = roleOf(*User, X.TLI);
      if (!X.R.defines(User) ||
          (isa<StoreInst>(User) && U.getOperandNo() == 0) ||
          (Use != Role::Access && Use != Role::Sweep &&
           Use != Role::Allocation))
        return false;
      Accesses.push_back(User);
    }
  }
  if (X.R.defines(Base))
    return true;
  // A stack array that outlives one run of the region may carry values over.
  bool IsMarkedInside = false, StartsAfresh = false;
  for (const User *U : Base->users()) {
    const auto *Marker = dyn_cast<LifetimeIntrinsic>(U);
    IsMarkedInside |= Marker && X.R.defines(Marker);
    StartsAfresh |= Marker &&
                    Marker->getIntrinsicID() == Intrinsic::lifetime_start &&
                    (!X.R.Parent || X.R.Parent->contains(Marker)) &&
                    all_of(Accesses, [&](const Instruction *Access) {
                      return X.DT.dominates(Marker, Access);
                    });
  }
  return IsMarkedInside && StartsAfresh;
}

std::vector<Memory::Group> Memory::groupByBase() {
  DenseMap<const isl_set *, bool> Emptiness;
  std::vector<Group> Groups;
  for (const auto &[Number, R] : enumerate(References)) {
    if (!R.IsUsed)
      continue;
    auto [IsEmpty, IsNew] = Emptiness.try_emplace(R.Domain.get());
    if (IsNew)
      IsEmpty->second = Guard.isEmpty(R.Domain);
    if (IsEmpty->second)
      continue;
    const Symbolic &Address = R.Address;
    auto Found = find_if(Groups, [&](const Group &G) {
      const Symbolic &Other = first(G).Address;
      return Other.Base == Address.Base && !Other.RowLoad == !Address.RowLoad;
    });
    Group &G = Found == Groups.end() ? Groups.emplace_back() : *Found;
    G.Members.push_back(Number);
    if (none_of(G.Kinds, [&, &Own = R](unsigned Other) {
          return aliasesAlike(Own, References[Other]);
        }))
      G.Kinds.push_back(Number);
    G.IsWritten |= R.Modelled.IsWrite;
  }
  return Groups;
}

bool Memory::shapeRows(Group &G, Array &A) {
  int64_t Stride = 0;
  int64_t Offset = first(G).Address.Row.constant();
  for (unsigned Member : G.Members)
    Stride =
        std::gcd(Stride, (References[Member].Address.Row - Offset).content());
  Stride = std::max<int64_t>(Stride, 1);
  A.K = Array::Kind::Rows;
  A.TableOffset = Offset % Stride;
  A.Strides.emplace_back(Stride);
  std::vector<Extent> Rows;
  Set Read;
  for (unsigned Member : G.Members) {
    Reference &R = References[Member];
    Polynomial Row = (R.Address.Row - A.TableOffset).divide(Stride, 1).first;
    Rows.push_back(Guard.extentOfLinear(Row, R.ownDomain()));
    // The guard reads the table, so the original must read it too.
    if (R.Modelled.IsUncertain || R.Modelled.IsIndirect)
      return X.refuse(R.At, ReasonKind::UnknownBase,
                      "data decides whether it follows a row pointer");
    R.Modelled.Subscripts.push_back(Names.toIsl(Row, dimensionCount(R.Domain)));
    Set Own = entriesRead(X, R.Modelled.Subscripts.back(), R.ownDomain());
    Read = Read ? Read | Own : Own;
  }
  G.Rows = hullOf(Rows);
  G.IsRow = isAmong(Read);
  return Guard.require(G.Rows.Exists, Check::Kind::Size, first(G).At);
}

bool Memory::separateDimensions(const Group &G, const std::string &Name,
                                ArrayRef<Polynomial> Strides,
                                ArrayRef<Extent> Extents) {
  // Of any two dimensions, one must fit into a single step of the other.
  auto Fits = [&](unsigned Inner, unsigned Outer) {
    if (std::optional<Polynomial> Room =
            Strides[Outer].divideExactly(Strides[Inner]))
      return atLeast(Names.toExpr(*Room), Extents[Inner].count());
    return atLeast(Names.toExpr(Strides[Outer]),
                   Extents[Inner].count() * Names.toExpr(Strides[Inner]));
  };
  for (unsigned Outer = 0; Outer < Strides.size(); ++Outer) {
    for (unsigned Inner = Outer + 1; Inner < Strides.size(); ++Inner) {
      // One loop walks the array as a whole, and another row by row.
      constexpr int64_t Huge = 1 << 20;
      if (Inner + 1 == Strides.size() &&
          typicalValue(X.Model, Extents[Inner].count(), Huge) >
              1000 *
                  std::max<double>(
                      typicalValue(X.Model, Names.toExpr(Strides[Outer]), Huge),
                      Huge))
        return Guard.require(0, Check::Kind::Shape, first(G).At);
      bool IsOrdered = Inner + 1 == Strides.size() ||
                       Strides[Outer].divideExactly(Strides[Inner]);
      Expr Apart = Fits(Inner, Outer) || (IsOrdered ? 0 : Fits(Outer, Inner));
      if (!Guard.require(!Extents[Outer].Exists || Apart, Check::Kind::Shape,
                         first(G).At, "the rows of '" + Name + "' stay apart"))
        return false;
    }
  }
  return true;
}

Polynomial Memory::standIn(const ExprRange &Range, unsigned Depth) {
  unsigned Symbol = Names.counter(Depth, {-0x1p63, 0x1p63});
  StandIns[Symbol] = Range;
  return Polynomial::term({Symbol});
}

Polynomial Memory::withoutData(const Polynomial &Subscript) const {
  return Subscript.filter([&](const Monomial &Product, int64_t) {
    return Product.empty() || !StandIns.count(Product[0]);
  });
}

/// \p Subscript is of degree one.
Extent Memory::extentOf(const Polynomial &Subscript, const Set &Domain) {
  Polynomial Known = withoutData(Subscript), Data = Subscript - Known;
  Extent Range = Guard.extentOfLinear(Known, Domain);
  for (const auto &[Product, Factor] : Data.terms()) {
    const ExprRange &Own = StandIns[Product[0]];
    Range.Min = Range.Min + (Factor > 0 ? Own.Min : Own.Max) * Factor;
    Range.Max = Range.Max + (Factor > 0 ? Own.Max : Own.Min) * Factor;
  }
  return Range;
}

void Memory::findCombs(Group &G, const Shape &S,
                       ArrayRef<Extent> Extents) const {
  int64_t Unit = S.Strides.back().constant(), Step = 0;
  Comb Own{{},
           {Extents.back().Min * Unit, Extents.back().Max * Unit + (Unit - 1)}};
  for (const Polynomial &Stride : drop_end(S.Strides))
    Own.Pitches.push_back(Names.toExpr(Stride));
  G.Combs = {Own};
  // Either stride of a view may be the one along its rows.
  if (Own.Pitches.size() == 2 && Own.Window.count().isConstant())
    for (unsigned Along : {0, 1})
      G.Combs.push_back(
          {{Own.Pitches[1 - Along]},
           {Own.Window.Min + Extents[Along].Min * Own.Pitches[Along],
            Own.Window.Max + Extents[Along].Max * Own.Pitches[Along]}});
  // As in `a[2*i + 1]`.
  int64_t Least = INT64_MAX, Most = INT64_MIN;
  for (auto [Member, Subscripts] : zip(G.Members, S.Subscripts)) {
    int64_t Constant = Subscripts.back().constant();
    Step = std::gcd(Step, (Subscripts.back() - Constant).content());
    Least = std::min(Least, Constant);
    Most = std::max(Most, Constant + References[Member].Modelled.Width);
  }
  if (isInt<32>(Least) && isInt<32>(Most) && isInt<32>(Step) &&
      Step > Most - Least) {
    G.Combs[0].Pitches.emplace_back(Step * Unit);
    G.Combs[0].Window = {Least * Unit, Most * Unit - 1};
  }
}

/// The offsets of the first and the last byte of the elements within \p Sides.
static Extent bytesOfBox(ArrayRef<Extent> Sides, ArrayRef<Expr> Strides) {
  Extent Bytes{{0, Strides.back() - 1}, Sides.front().Exists};
  // A table of rows has one more stride than its rows have sides.
  for (auto [Stride, Side] : zip(Strides.take_back(Sides.size()), Sides)) {
    Bytes.Min = Bytes.Min + Side.Min * Stride;
    Bytes.Max = Bytes.Max + Side.Max * Stride;
  }
  return Bytes;
}

/// \p Ranges has the extents of each dimension by access, and \p Hull those of
/// all. A row that is read from its end counts back from the next one, and one
/// box around that and the other accesses would reach a row too far.
static Extent bytesOfAccesses(ArrayRef<std::vector<Extent>> Ranges,
                              ArrayRef<Extent> Hull, ArrayRef<Expr> Strides) {
  std::map<bool, std::vector<std::vector<Extent>>> Boxes;
  for (auto [Access, Last] : enumerate(Ranges.back())) {
    bool CountsBack = Last.Max.isConstant() && Last.Max.value() < 0;
    auto &Box = Boxes[CountsBack];
    Box.resize(Ranges.size());
    for (auto [Side, All] : zip(Box, Ranges))
      Side.push_back(All[Access]);
  }
  if (Boxes.size() == 1)
    return bytesOfBox(Hull, Strides);
  SmallVector<Extent, 2> Bytes;
  for (const auto &Box : make_second_range(Boxes))
    Bytes.push_back(bytesOfBox(map_to_vector(Box, hullOf), Strides));
  return hullOf(Bytes);
}

bool Memory::shapeElements(Group &G, Array &A) {
  int64_t Granule = 0;
  std::vector<Polynomial> Offsets;
  // Rows for other scatters would cost checks that may well fail.
  bool HasFootprints = any_of(G.Members, [&](unsigned Member) {
    const Reference &R = References[Member];
    return R.Modelled.IsWrite && X.ownLoopOf(R.At->getParent());
  });
  for (unsigned Member : G.Members) {
    const Reference &R = References[Member];
    Granule = std::gcd(Granule, bytesOf(R));
    Offsets.push_back(HasFootprints ? R.Footprint.value_or(R.Address.Value)
                                    : R.Address.Value);
    G.IsIndirect |= R.Modelled.IsIndirect;
  }
  auto DomainOf = [&](unsigned Access) -> const Set & {
    return References[G.Members[Access]].Domain;
  };
  std::optional<Shape> S = findShape(Offsets, Granule, Names);
  if (!S)
    return X.refuse(first(G).At, ReasonKind::UnboundedAccess,
                    "the subscripts of '" + A.Name + "' fit no array shape");
  if (G.IsWritten || X.FindsAllRows) {
    settleRowEnds(*S, Names, [&](const Polynomial &Subscript, unsigned Access) {
      const Set &Domain = DomainOf(Access);
      return Subscript == withoutData(Subscript) &&
             Guard.isEmpty(
                 Domain & take(isl_pw_aff_nonneg_set,
                               Names.toIsl(Subscript, dimensionCount(Domain))));
    });
    splitConstantStrides(*S, Names, [&](const Polynomial &P, unsigned Access) {
      return extentOf(P, DomainOf(Access));
    });
  }

  int64_t Unit = S->Strides.back().constant();
  std::vector<std::vector<Extent>> Ranges(S->Strides.size());
  for (const auto &[Access, Subscripts] : enumerate(S->Subscripts)) {
    Reference &R = References[G.Members[Access]];
    R.Modelled.Width = bytesOf(R) / Unit;
    for (const auto &[D, Subscript] : enumerate(Subscripts)) {
      bool IsKnown = Subscript == withoutData(Subscript) &&
                     !(R.Modelled.IsIndirect && R.Modelled.Width > 1);
      R.Modelled.Subscripts.push_back(
          Names.toIsl(IsKnown ? Subscript : 0, dimensionCount(R.Domain)));
      // Swapped pointers may each have an offset of their own.
      bool HasTurns =
          R.Address.SwapLoop &&
          keep(isl_pw_aff_n_piece, R.Modelled.Subscripts.back()) > 1;
      Extent Range = extentOf(Subscript, HasTurns ? R.ownDomain() : R.Domain);
      if (D + 1 == Subscripts.size())
        Range.Max = Range.Max + (R.Modelled.Width - 1);
      Ranges[D].push_back(Range);
    }
  }
  SmallVector<Extent, 3> Extents(map_range(Ranges, hullOf));
  for (const Polynomial &Stride : S->Strides) {
    if (!Guard.assumeStride(Stride, first(G).At))
      return false;
    A.Strides.push_back(Names.toExpr(Stride));
  }
  G.Bytes = bytesOfAccesses(Ranges, Extents, A.Strides);
  if (!G.IsIndirect && !X.FindsAllRows)
    findCombs(G, *S, Extents);
  for (unsigned Member : G.Members) {
    const Reference &R = References[Member];
    G.IsBounded &= !R.Modelled.IsIndirect || R.Reach;
    if (R.Reach)
      G.Bytes = hullOf(
          {G.Bytes, {{R.Reach->Min, R.Reach->Max + (bytesOf(R) - 1)}, 1}});
  }
  return (!G.IsWritten && X.For != Reader::OtherRegions) ||
         separateDimensions(G, A.Name, S->Strides, Extents);
}

bool Memory::makeArray(Group &G) {
  Value *Base = first(G).Address.Base;
  Array A;
  A.Name = X.nameOf(Base, "array" + std::to_string(X.Model.Arrays.size()));
  if ((first(G).Address.RowLoad && !shapeRows(G, A)) || !shapeElements(G, A))
    return false;
  bool IsUniform = all_of(G.Members, [&](unsigned Member) {
    const Reference &R = References[Member];
    return R.Type == first(G).Type && R.Modelled.Width == 1;
  });
  if (A.K == Array::Kind::Memory && !G.IsIndirect && IsUniform &&
      isPrivate(Base)) {
    A.K = Array::Kind::Temporary;
    A.IsPrivate = true;
    if (isa<CallInst>(Base))
      A.AllocatedAt = X.depthOf(X.scopeOf(Base));
    A.Type = X.typeOf(first(G).Type);
    A.Strides.clear();
  } else if (!Values.Fixed.representative(Base) ||
             (HasLifetimeMarkers &&
              isa<AllocaInst>(getUnderlyingObject(Base)))) {
    return X.refuse(first(G).At, ReasonKind::UnknownBase,
                    "'" + A.Name + "' is allocated anew inside the nest");
  } else {
    A.Base = X.inputOf(Base);
  }
  G.Array = X.Model.Arrays.size();
  X.Model.Arrays.push_back(std::move(A));
  for (unsigned Member : G.Members)
    References[Member].Modelled.Array = G.Array;
  return true;
}

bool Memory::finish() {
  std::vector<Group> Groups = groupByBase();
  if (Groups.size() > MaxArrays)
    return X.refuse(nullptr, ReasonKind::LimitExceeded,
                    "it has more than " + std::to_string(MaxArrays) +
                        " arrays");
  for (BasicBlock *Block : X.R.Blocks) {
    for (Instruction &I : *Block) {
      if (auto *Restore = dyn_cast<IntrinsicInst>(&I);
          Restore && Restore->getIntrinsicID() == Intrinsic::stackrestore &&
          !X.R.defines(Restore->getArgOperand(0)))
        return X.refuse(&I, ReasonKind::OpaqueCall,
                        "it frees stack memory that was allocated before it");
      if (roleOf(I, X.TLI) != Role::Allocation)
        continue;
      // The fast version drops both calls, so both must be its own.
      Value *Buffer = I.getType()->isVoidTy() ? I.getOperand(0) : &I;
      if (!X.R.defines(Buffer) || !isPrivate(Buffer))
        return X.refuse(&I, ReasonKind::OpaqueCall,
                        "it allocates or frees memory that outlives it");
    }
  }
  if (!all_of(Groups, [&](Group &G) { return makeArray(G); }))
    return false;
  erase_if(Groups, [&](const Group &G) {
    return X.Model.Arrays[G.Array].K == Array::Kind::Temporary;
  });
  return keepGuardOffLocals() && separateArrays(Groups) && separateRows(Groups);
}

} // namespace polly
