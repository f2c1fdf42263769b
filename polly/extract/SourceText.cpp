#include "polly/extract/SourceText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace polly {

namespace {

/// A variable or a field.
struct Named {
  std::string Name;
  const DIType *Type = nullptr;
  /// Whether the value is its address, rather than its contents.
  bool IsAddress = false;
};

const DIType *withoutQualifiers(const DIType *Type) {
  while (const auto *Derived = dyn_cast_if_present<DIDerivedType>(Type)) {
    if (is_contained({dwarf::DW_TAG_pointer_type, dwarf::DW_TAG_reference_type,
                      dwarf::DW_TAG_rvalue_reference_type},
                     Derived->getTag()))
      break;
    Type = Derived->getBaseType();
  }
  return Type;
}

/// A part of a Fortran array's descriptor, by the layout of
/// ISO_Fortran_binding.
Named partOfDescriptor(const Named &Array, int64_t Offset) {
  constexpr int64_t Header = 24, PerDimension = 24, Word = 8;
  if (Offset < Header)
    return Offset == 0 ? Named{Array.Name} : Named();
  static const char *const Parts[] = {"lbound(", "size(", "stride("};
  return {Parts[(Offset - Header) % PerDimension / Word] + Array.Name + ", " +
          itostr((Offset - Header) / PerDimension + 1) + ")"};
}

/// The scalar that lies \p Offset bytes into \p Whole.
Named partOf(const Named &Whole, int64_t Offset, StringRef Dot = ".") {
  const auto *Record =
      dyn_cast_if_present<DICompositeType>(withoutQualifiers(Whole.Type));
  if (Record && Record->getRawDataLocation())
    return partOfDescriptor(Whole, Offset);
  if (!Record || Record->getTag() == dwarf::DW_TAG_enumeration_type)
    return Offset == 0 ? Named{Whole.Name, Whole.Type} : Named();
  // clang describes a class only where its constructor is.
  if (Record->isForwardDecl())
    return {Offset == 0 ? Whole.Name
                        : Whole.Name + Dot.str() + "byte" + itostr(Offset)};
  for (const DINode *Element : Record->getElements()) {
    const auto *Field = dyn_cast<DIDerivedType>(Element);
    const DIType *Type = Field ? withoutQualifiers(Field) : nullptr;
    if (!Type || Field->isStaticMember())
      continue;
    auto Inside = Offset - static_cast<int64_t>(Field->getOffsetInBits() / 8);
    uint64_t Bits = std::max(Field->getSizeInBits(), Type->getSizeInBits());
    if (Inside < 0 || 8 * Inside >= static_cast<int64_t>(Bits))
      continue;
    // A container stands for its data, whatever its library calls that.
    StringRef Own = Field->getName();
    bool IsHidden =
        Own.empty() ||
        (Own.starts_with("_") && (Offset == 0 || isa<DICompositeType>(Type)));
    Named Part =
        IsHidden ? partOf({Whole.Name, Type}, Inside, Dot)
                 : partOf({Whole.Name + Dot.str() + Own.str(), Type}, Inside);
    if (!Part.Name.empty())
      return Part;
  }
  return {};
}

Named variableIn(const Value *V) {
  if (const auto *Global = dyn_cast<GlobalVariable>(V)) {
    SmallVector<DIGlobalVariableExpression *, 1> About;
    Global->getDebugInfo(About);
    if (About.size() != 1)
      return {};
    const DIGlobalVariable *Own = About.front()->getVariable();
    return {Own->getName().str(), Own->getType(), true};
  }
  if (isa<Constant>(V))
    return {};
  SmallVector<DbgVariableRecord *, 2> Records;
  findDbgUsers(const_cast<Value *>(V), Records);
  // The caller's name comes before that of an inlined callee's parameter.
  if (auto *Own = find_if(Records,
                          [](DbgVariableRecord *Record) {
                            return !Record->getDebugLoc().getInlinedAt();
                          });
      Own != Records.end())
    std::swap(*Own, Records.front());
  for (DbgVariableRecord *Record : Records) {
    const DILocalVariable *Own = Record->getVariable();
    const DIExpression *How = Record->getExpression();
    bool IsAddress = Record->isDbgDeclare() || How->isDeref() ||
                     (Record->isDbgAssign() && Record->getAddress() == V);
    // The library's variables, and the compiler's.
    if (Own->getName().empty() || Own->getName().starts_with("__") ||
        Own->getName().starts_with("."))
      continue;
    if (How->getNumElements() == 0 || How->isDeref())
      return {Own->getName().str(), Own->getType(), IsAddress};
    if (auto Piece = How->getFragmentInfo();
        Piece && How->getNumElements() == 3 && !IsAddress)
      return partOf({Own->getName().str(), Own->getType()},
                    static_cast<int64_t>(Piece->OffsetInBits / 8));
  }
  return {};
}

Named identify(const Value *V, unsigned Steps = 4) {
  Named Own = variableIn(V);
  if (!Own.Name.empty() || Steps == 0)
    return Own;
  if (isa<SExtInst, ZExtInst, TruncInst, FreezeInst>(V))
    return identify(cast<User>(V)->getOperand(0), Steps - 1);
  const auto *Load = dyn_cast<LoadInst>(V);
  if (!Load)
    return {};
  int64_t Offset = 0;
  Named Base =
      identify(GetPointerBaseWithConstantOffset(Load->getPointerOperand(),
                                                Offset, Load->getDataLayout()),
               Steps - 1);
  if (Base.IsAddress)
    return partOf(Base, Offset);
  const auto *Pointer =
      dyn_cast_if_present<DIDerivedType>(withoutQualifiers(Base.Type));
  if (!Pointer)
    return {};
  bool IsReference = Pointer->getTag() != dwarf::DW_TAG_pointer_type;
  Named Part = partOf({Base.Name, Pointer->getBaseType()}, Offset,
                      IsReference ? "." : "->");
  if (!IsReference && Part.Name == Base.Name)
    Part.Name = "(*" + Part.Name + ")";
  return Part;
}

/// Text, and how tightly its outermost operator binds.
struct Phrase {
  enum Binding : uint8_t { Loose, Sum, Product, Atom };
  std::string Text;
  Binding Binds = Atom;

  std::string within(unsigned Outer) const {
    return Binds < Outer ? "(" + Text + ")" : Text;
  }
};

Phrase phraseOf(const Value *V, unsigned Steps);

Phrase operatorOf(const Instruction &I) {
  if (const auto *Test = dyn_cast<CmpInst>(&I)) {
    StringRef Name =
        CmpInst::getPredicateName(Test->getPredicate()).take_back(2);
    return {StringSwitch<const char *>(Name)
                .Case("eq", " == ")
                .Case("gt", " > ")
                .Case("ge", " >= ")
                .Case("lt", " < ")
                .Case("le", " <= ")
                .Default(" != "),
            Phrase::Loose};
  }
  StringRef Name = I.getOpcodeName();
  const auto *Or = dyn_cast<PossiblyDisjointInst>(&I);
  return StringSwitch<Phrase>(Or && Or->isDisjoint() ? "add"
                                                     : Name.take_back(3))
      .Case("add", {" + ", Phrase::Sum})
      .Case("sub", {" - ", Phrase::Sum})
      .Case("mul", {"*", Phrase::Product})
      .Case("div", {" / ", Phrase::Product})
      .Case("rem", {" % ", Phrase::Product})
      .Case("shl", {" << ", Phrase::Loose})
      .Case("shr", {" >> ", Phrase::Loose})
      .Case("and", {" & ", Phrase::Loose})
      .Case("or", {" | ", Phrase::Loose})
      .Default({" ^ ", Phrase::Loose});
}

Phrase phraseOfOperation(const Instruction &I, unsigned Steps) {
  Phrase Sign = operatorOf(I), Left = phraseOf(I.getOperand(0), Steps),
         Right = phraseOf(I.getOperand(1), Steps);
  if (Sign.Text == " + " && StringRef(Right.Text).starts_with("-") &&
      isa<Constant>(I.getOperand(1))) {
    Sign.Text = " - ";
    Right.Text.erase(0, 1);
  }
  unsigned Least = std::max(Sign.Binds, Phrase::Sum);
  return {Left.within(Least) + Sign.Text +
              Right.within(Least +
                           (Sign.Text != " + " && Sign.Binds != Phrase::Loose)),
          Sign.Binds};
}

/// The element of \p Bytes at \p Pointer. Subscripts of one size are summed, as
/// LLVM splits `a[i*n + j]` into several steps.
std::string elementAt(const Value *Pointer, const Instruction &Access,
                      unsigned Steps) {
  const DataLayout &DL = Access.getDataLayout();
  auto Bytes = static_cast<int64_t>(
      DL.getTypeStoreSize(getLoadStoreType(&Access)).getKnownMinValue());
  SmallVector<std::pair<int64_t, std::string>> Terms;
  int64_t Constant = 0;
  while (const auto *Step = dyn_cast<GEPOperator>(Pointer)) {
    SmallMapVector<Value *, APInt, 4> Scaled;
    APInt Offset(DL.getIndexTypeSizeInBits(Step->getType()), 0);
    if (!debugName(Step).empty() ||
        !Step->collectOffset(DL, Offset.getBitWidth(), Scaled, Offset))
      break;
    Constant += Offset.getSExtValue();
    for (const auto &[Index, Scale] : reverse(Scaled))
      Terms.emplace_back(Scale.getSExtValue(),
                         phraseOf(Index, Steps).within(Phrase::Sum));
    Pointer = Step->getPointerOperand();
  }
  std::string Text = phraseOf(Pointer, Steps).within(Phrase::Atom);
  if (Terms.empty() && Constant == 0)
    return isa<GlobalVariable>(Pointer) || identify(Pointer).IsAddress
               ? Text
               : "*" + Text;
  int64_t Scale = 0;
  for (const auto &[Own, Term] : reverse(Terms)) {
    Text += (Own == Scale ? " + " : Scale ? "][" : "[") + Term;
    Scale = Own;
  }
  int64_t Elements = Constant / std::max<int64_t>(Bytes, 1);
  if (Scale != Bytes && (Constant != 0 || Terms.empty()))
    return Text + (Scale ? "][" : "[") + itostr(Elements) + "]";
  if (Elements != 0)
    Text += (Elements < 0 ? " - " : " + ") + itostr(std::abs(Elements));
  return Text + "]";
}

Phrase phraseOfCall(const CallBase &Call, unsigned Steps) {
  const Function *Callee = Call.getCalledFunction();
  std::string Name = Callee ? readableName(*Callee) : "...";
  if (const auto *Extreme = dyn_cast<MinMaxIntrinsic>(&Call))
    Name = Extreme->isMin() ? "min" : "max";
  StringRef Short = StringRef(Name).split('(').first;
  if (Short.consume_front("llvm."))
    Short = Short.split('.').first;
  auto Text = [&](const Value *V) { return phraseOf(V, Steps).Text; };
  return {Short.str() + "(" + join(map_range(Call.args(), Text), ", ") + ")"};
}

/// Also the masks that LLVM makes of one.
bool isCast(const Value *V) {
  using namespace PatternMatch;
  return isa<CastInst, FreezeInst>(V) ||
         match(V, m_And(m_Value(), m_SpecificInt(INT32_MAX))) ||
         match(V, m_And(m_Value(), m_SpecificInt(UINT32_MAX)));
}

/// Even if a variable holds \p V.
Phrase spellOut(const Value *V, unsigned Steps) {
  if (const auto *Number = dyn_cast<ConstantInt>(V))
    return {toString(Number->getValue(), 10, Number->getBitWidth() > 1)};
  if (const auto *Number = dyn_cast<ConstantFP>(V)) {
    SmallString<16> Digits;
    Number->getValueAPF().toString(Digits, /*FormatPrecision=*/6);
    return {Digits.str().str()};
  }
  if (const auto *Global = dyn_cast<GlobalValue>(V))
    return {readableName(*Global)};
  if (isCast(V))
    return phraseOf(cast<User>(V)->getOperand(0), Steps);
  if (const auto *I = dyn_cast<Instruction>(V); I && Steps > 0) {
    if (isa<BinaryOperator, CmpInst>(I))
      return phraseOfOperation(*I, Steps - 1);
    if (isa<LoadInst, StoreInst>(I))
      return {elementAt(getLoadStorePointerOperand(I), *I, Steps - 1)};
    if (const auto *Call = dyn_cast<CallBase>(I))
      return phraseOfCall(*Call, std::min(Steps - 1, 1U));
  }
  if (std::string Name = debugName(V); !Name.empty())
    return {Name};
  if (V->hasName() && isa<Argument, PHINode, AllocaInst, ExtractValueInst>(V))
    return {V->getName().str()};
  const auto *Formal = dyn_cast<Argument>(V);
  return {Formal ? "arg" + utostr(Formal->getArgNo()) : "..."};
}

Phrase phraseOf(const Value *V, unsigned Steps) {
  std::string Name = debugName(V);
  // LLVM gives a counter's name to its next value as well.
  bool IsStep =
      isa<BinaryOperator>(V) && debugName(cast<User>(V)->getOperand(0)) == Name;
  return Name.empty() || IsStep ? spellOut(V, Steps) : Phrase{Name};
}

} // namespace

std::string debugName(const Value *V) { return identify(V).Name; }

std::string readableName(const GlobalValue &Global) {
  StringRef Name = Global.getName();
  if (Name.starts_with("polly.sincos."))
    return "sincos";
  // flang puts a capital before each part of a name, which it spells without.
  if (Name.starts_with("_Q"))
    return Name.substr(Name.find_last_of("BCEFMPQS") + 1).str();
  const auto *F = dyn_cast<Function>(&Global);
  if (F && F->getSubprogram() &&
      Name == F->getSubprogram()->getName().str() + "_")
    return Name.drop_back().str();
  return demangle(Name);
}

std::string sourceText(const Value *V) {
  constexpr unsigned MostSteps = 5;
  if (isa<LoadInst>(V) && variableIn(V).Name.empty())
    if (std::string Field = debugName(V); !Field.empty())
      return Field;
  return spellOut(V, MostSteps).Text;
}

} // namespace polly
