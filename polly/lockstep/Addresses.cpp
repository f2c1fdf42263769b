#include "polly/lockstep/Addresses.h"

#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly::lockstep {

namespace {

/// An integer, or a pointer as an offset from its base. All is modulo 2^64.
struct Form {
  Polynomial Offset;
  Value *Base = nullptr;
};

class Addresses {
public:
  explicit Addresses(Nest &N)
      : N(N), DL(N.L->getHeader()->getDataLayout()),
        Iteration(symbolOf(N.L->getHeader(), Extension::None)) {}

  bool place(Instruction &I) {
    constexpr size_t MostStreams = 128;
    constexpr int64_t Farthest = int64_t(1) << 40;
    Value *Pointer = getLoadStorePointerOperand(&I);
    std::optional<Form> Own = evaluate(Pointer, Extension::None);
    TypeSize Bytes = DL.getTypeStoreSize(getLoadStoreType(&I));
    if (!Own || Bytes.isScalable() ||
        std::abs(Own->Offset.constant()) > Farthest)
      return false;
    Polynomial Stride = Own->Offset.coefficientOf(Iteration);
    auto Found = find_if(N.Streams, [&](const Stream &S) {
      return S.Base == Own->Base && S.Stride == Stride;
    });
    unsigned Number = Found - N.Streams.begin();
    if (!isInvariant(Stride) || Number == MostStreams)
      return false;
    if (Found == N.Streams.end())
      N.Streams.push_back({Own->Base, Stride, {}});
    Stream &S = N.Streams[Number];
    if (isa<StoreInst>(I)) {
      S.IsWritten = true;
      S.ElementBytes = Bytes;
    }
    Place Where{Number, nullptr, 0, static_cast<int64_t>(Bytes), 0};
    const Loop *Innermost = N.LI->getLoopFor(I.getParent());
    for (const Loop *L = Innermost; L != N.L; L = L->getParentLoop()) {
      Polynomial Step =
          Own->Offset.coefficientOf(symbolOf(L->getHeader(), Extension::None));
      if (!Step.isZero() && isInvariant(Step))
        S.InnerStrides.insert(Step);
      if (L == Innermost)
        Where.InnerStride =
            Step.isConstant() ? std::optional(Step.constant()) : std::nullopt;
    }
    int64_t Constant = Own->Offset.constant();
    auto [Leader, Start] =
        Leaders
            .try_emplace({I.getParent(), Number, Own->Offset - Constant},
                         Pointer, Constant)
            .first->second;
    Where.Leader = Leader;
    Where.Offset = Constant - Start;
    N.Places[&I] = Where;
    return true;
  }

private:
  unsigned symbolOf(Value *V, Extension Widened) {
    auto [Entry, IsNew] = Numbers.try_emplace({V, Widened}, N.Symbols.size());
    if (IsNew)
      N.Symbols.push_back({V, Widened});
    return Entry->second;
  }
  Polynomial termOf(Value *V, Extension Widened) {
    return Polynomial::term({symbolOf(V, Widened)});
  }

  bool isInvariant(const Polynomial &P) const {
    return all_of(P.terms(), [&](const auto &Term) {
      return all_of(Term.first, [&](unsigned Factor) {
        const Value *V = N.Symbols[Factor].Source;
        return !isa<BasicBlock>(V) &&
               (!N.defines(V) || N.Invariants.contains(V));
      });
    });
  }

  std::optional<Form> evaluate(Value *V, Extension Widened) {
    constexpr unsigned MaxNesting = 48;
    Type *T = V->getType();
    if ((!T->isPointerTy() && !T->isIntegerTy()) || Nesting == MaxNesting ||
        DL.getTypeSizeInBits(T) > 64)
      return std::nullopt;
    if (DL.getTypeSizeInBits(T) == 64)
      Widened = Extension::None;
    if (const auto *Number = dyn_cast<ConstantInt>(V))
      return Form{Widened == Extension::Unsigned
                      ? static_cast<int64_t>(Number->getZExtValue())
                      : Number->getSExtValue()};
    // A cycle meets the empty entry.
    if (auto [Entry, IsNew] = Known.try_emplace({V, Widened}); !IsNew)
      return Entry->second;
    SaveAndRestore Deeper(Nesting, Nesting + 1);
    std::optional<Form> Own;
    if (auto *GEP = dyn_cast<GEPOperator>(V);
        GEP && (N.defines(V) || isa<Constant>(V)))
      Own = address(*GEP);
    else if (N.defines(V))
      Own = instruction(*cast<Instruction>(V), Widened);
    if (Own && !Own->Offset.isValid())
      Own.reset();
    if (!Own && N.Varying.contains(V) && Widened != Extension::None)
      Own = checkedIndex(V, Widened);
    if (!Own && !N.Varying.contains(V)) {
      Value *First = N.Invariants.lookup(V);
      First = First ? First : V;
      if (!T->isPointerTy())
        Own = Form{termOf(First, Widened == Extension::None ? Extension::Signed
                                                            : Widened)};
      else if (!N.defines(V) || N.Invariants.contains(V))
        Own = Form{0, First};
    }
    return Known[{V, Widened}] = Own;
  }

  /// Modulo its own width, the index shows its strides. What else it has is the
  /// same in all lanes.
  std::optional<Form> checkedIndex(Value *V, Extension Widened) {
    int64_t Constant = 0;
    const APInt *Added = nullptr;
    for (Value *Rest = nullptr;
         V->getType()->getIntegerBitWidth() <= 32 &&
         match(V, m_AddLike(m_Value(Rest), m_APInt(Added)));
         V = Rest)
      Constant += Added->getSExtValue();
    std::optional<Form> Own = evaluate(V, Extension::None);
    if (!Own || V->getType()->getIntegerBitWidth() > 32)
      return std::nullopt;
    NarrowIndex &Checked = N.NarrowIndices[{V, Widened}];
    Checked = {Own->Offset.coefficientOf(Iteration),
               std::min(Checked.Below, Constant),
               std::max(Checked.Above, Constant)};
    if (!isInvariant(Checked.Stride)) {
      N.NarrowIndices.erase({V, Widened});
      return std::nullopt;
    }
    Polynomial Counted =
        Own->Offset.filter([&](const Monomial &Product, int64_t) {
          return any_of(Product, [&](unsigned Factor) {
            return isa<BasicBlock>(N.Symbols[Factor].Source);
          });
        });
    return Form{Counted + termOf(V, Widened) + Constant};
  }

  std::optional<Polynomial> offsetOf(GEPOperator &GEP) {
    SmallMapVector<Value *, APInt, 4> Indices;
    APInt Constant(64, 0);
    if (GEP.getPointerAddressSpace() != 0 ||
        !GEP.collectOffset(DL, 64, Indices, Constant))
      return std::nullopt;
    Polynomial Total = Constant.getSExtValue();
    for (const auto &[Index, Scale] : Indices) {
      std::optional<Form> Own = evaluate(Index, Extension::Signed);
      if (!Own)
        return std::nullopt;
      Total = Total + Own->Offset * Scale.getSExtValue();
    }
    return Total;
  }

  std::optional<Form> address(GEPOperator &GEP) {
    std::optional<Form> Start =
        evaluate(GEP.getPointerOperand(), Extension::None);
    std::optional<Polynomial> Offset = Start ? offsetOf(GEP) : std::nullopt;
    if (!Start || !Offset)
      return std::nullopt;
    return Form{Start->Offset + *Offset, Start->Base};
  }

  static bool cannotWrap(const Instruction &I, Extension Widened) {
    if (Widened == Extension::None ||
        match(&I, m_DisjointOr(m_Value(), m_Value())))
      return true;
    return Widened == Extension::Signed ? I.hasNoSignedWrap()
                                        : I.hasNoUnsignedWrap();
  }

  std::optional<Form> counter(PHINode &Phi, const Loop &L, Extension Widened) {
    Instruction *Next = incrementOf(Phi, L);
    if (!Next || !cannotWrap(*Next, Widened))
      return std::nullopt;
    std::optional<Form> Start =
        evaluate(Phi.getIncomingValueForBlock(L.getLoopPreheader()), Widened);
    std::optional<Polynomial> Step;
    if (auto *GEP = dyn_cast<GEPOperator>(Next))
      Step = offsetOf(*GEP);
    else if (std::optional<Form> Own = evaluate(Next->getOperand(1), Widened))
      Step = Own->Offset;
    if (!Start || !Step || !isInvariant(*Step))
      return std::nullopt;
    return Form{Start->Offset + *Step * termOf(L.getHeader(), Extension::None),
                Start->Base};
  }

  /// All lanes choose alike, so only the stride must be the same.
  std::optional<Form> merge(Instruction &I, iterator_range<Use *> Choices,
                            Extension Widened) {
    std::optional<Form> Common;
    for (Value *Choice : Choices) {
      std::optional<Form> Own = evaluate(Choice, Widened);
      if (!Own || I.getNumOperands() == 1)
        return Own;
      Own->Offset =
          Own->Offset.coefficientOf(Iteration) * Polynomial::term({Iteration}) +
          termOf(&I, Widened);
      if (Common &&
          !(Common->Offset == Own->Offset && Common->Base == Own->Base))
        return std::nullopt;
      Common = Own;
    }
    return Common;
  }

  std::optional<Form> instruction(Instruction &I, Extension Widened) {
    if (auto *Phi = dyn_cast<PHINode>(&I))
      return N.LI->isLoopHeader(I.getParent())
                 ? counter(*Phi, *N.LI->getLoopFor(I.getParent()), Widened)
                 : merge(I, I.operands(), Widened);
    if (isa<SelectInst>(I) && N.Varying.contains(&I) &&
        !N.Varying.contains(I.getOperand(0)))
      return merge(I, drop_begin(I.operands()), Widened);
    if (isa<ZExtInst>(I))
      return evaluate(I.getOperand(0),
                      I.hasNonNeg() ? Extension::Signed : Extension::Unsigned);
    if ((isa<SExtInst>(I) && Widened != Extension::Unsigned) ||
        (isa<TruncInst>(I) && cannotWrap(I, Widened)))
      return evaluate(I.getOperand(0),
                      isa<SExtInst>(I) ? Extension::Signed : Widened);
    if (match(&I, m_Not(m_Value())) && Widened != Extension::Unsigned) {
      std::optional<Form> Own = evaluate(I.getOperand(0), Widened);
      return Own ? std::optional(Form{Polynomial(-1) - Own->Offset}) : Own;
    }
    const APInt *Shift = nullptr;
    bool IsSum = match(&I, m_AddLike(m_Value(), m_Value()));
    if (!(IsSum || match(&I, m_Sub(m_Value(), m_Value())) ||
          match(&I, m_Mul(m_Value(), m_Value())) ||
          (match(&I, m_Shl(m_Value(), m_APInt(Shift))) && Shift->ult(31))) ||
        !cannotWrap(I, Widened))
      return std::nullopt;
    std::optional<Form> A = evaluate(I.getOperand(0), Widened),
                        B = evaluate(I.getOperand(1), Widened);
    if (!A || !B)
      return std::nullopt;
    if (Shift)
      return Form{A->Offset * (int64_t(1) << Shift->getZExtValue())};
    if (I.getOpcode() == Instruction::Mul)
      return Form{A->Offset * B->Offset};
    return Form{IsSum ? A->Offset + B->Offset : A->Offset - B->Offset};
  }

  Nest &N;
  const DataLayout &DL;
  std::map<std::pair<Value *, Extension>, unsigned> Numbers;
  std::map<std::pair<Value *, Extension>, std::optional<Form>> Known;
  /// By block, stream and offset: the first pointer, and its constant part.
  std::map<std::tuple<BasicBlock *, unsigned, Polynomial>,
           std::pair<Value *, int64_t>>
      Leaders;
  /// The symbol that counts the iterations of the loop itself.
  unsigned Iteration;
  unsigned Nesting = 0;
};

} // namespace

const Instruction *placeAccesses(Nest &N) {
  Addresses Finder(N);
  std::vector<const Instruction *> Accesses;
  for (BasicBlock *Block : N.Blocks) {
    for (Instruction &I : *Block) {
      if (!isa<LoadInst, StoreInst>(I) || N.Skeleton.contains(&I))
        continue;
      if (!Finder.place(I))
        return &I;
      Accesses.push_back(&I);
    }
  }
  for (const Instruction *I : Accesses) {
    const Place &Where = N.Places[I];
    const Stream &Own = N.Streams[Where.Stream];
    bool ReachesNeighbour =
        Own.Stride.isConstant() && !Own.isScratch() &&
        Own.InnerStrides.empty() &&
        std::abs(Where.Offset) >= std::abs(Own.Stride.constant());
    if (Own.IsWritten && (ReachesNeighbour || Where.Bytes != Own.ElementBytes ||
                          Where.Offset % Where.Bytes != 0 ||
                          any_of(N.Streams, [&](const Stream &Other) {
                            return &Other != &Own && Other.Base == Own.Base;
                          })))
      return I;
  }
  return nullptr;
}

} // namespace polly::lockstep
