#include "polly/exchange/ModelText.h"

#include "polly/exchange/Describe.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

static std::string operandText(const Value *V) {
  std::string Text;
  raw_string_ostream OS(Text);
  if (V->hasName() || isa<ConstantData>(V))
    V->printAsOperand(OS, /*PrintType=*/false);
  return Text.empty() ? "%_" : Text;
}

// LLVM's own printer numbers the whole module each time.
std::string toText(const Instruction &I) {
  std::string Text = I.hasName() ? operandText(&I) + " = " : "";
  raw_string_ostream OS(Text);
  OS << I.getOpcodeName() << (I.isVolatile() ? " volatile" : "")
     << (I.isAtomic() ? " atomic" : "");
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    OS << " " << CmpInst::getPredicateName(Compare->getPredicate());
  const auto *Call = dyn_cast<CallBase>(&I);
  Type *T = (isa<StoreInst, CmpInst>(I) ? I.getOperand(0) : &I)->getType();
  if (Call || !T->isVoidTy())
    T->print(OS << " ", /*IsForDebug=*/false, /*NoDetails=*/true);
  std::string Operands =
      join(map_range(Call ? Call->args() : I.operands(), operandText), ", ");
  OS << " "
     << (Call ? operandText(Call->getCalledOperand()) + "(" + Operands + ")"
              : Operands);
  return Text;
}

static void printOperations(const ScopModel &M, const ScopStatement &Stmt,
                            raw_ostream &OS) {
  for (const auto &[Number, Op] : enumerate(Stmt.Operations)) {
    OS << "    %" << Number << " = " << Op.Opcode << " "
       << (Op.Detail.empty() ? "" : Op.Detail + " ") << Op.Type;
    for (unsigned Operand : Op.Operands)
      OS << " %" << Operand;
    if (Op.Access)
      OS << " " << toString(Stmt.Accesses[*Op.Access].Relation);
    if (const ScopInput *Input = Op.Input ? &M.Inputs[*Op.Input] : nullptr)
      OS << " "
         << (Input->Constant ? "0x" + utohexstr(*Input->Constant)
                             : Input->Name);
    if (Op.Condition)
      OS << " " << toString(Op.Condition);
    for (const ScopOperation::Term &Term : Op.Terms)
      OS << " + " << Term.Scale << " * " << toString(Term.Value);
    if (Op.Predicate)
      OS << " if %" << *Op.Predicate;
    OS << "\n";
  }
}

std::string toText(const ScopModel &M, bool ShowsInstructions) {
  std::string Text;
  raw_string_ostream OS(Text);
  for (const ScopParameter &P : M.Parameters)
    OS << "  parameter " << P.Name << ": "
       << (P.Definition.empty() ? nameOf(P.K) : P.Definition) << "\n";
  OS << "  context: " << toString(M.Context) << "\n";
  for (const ScopAssumption &A : M.Assumptions)
    OS << "  assumes: " << A.Meaning << "\n";
  for (const ScopArray &A : M.Arrays) {
    OS << "  array " << A.SourceName << ", strides:";
    for (const std::string &Stride : A.Strides)
      OS << " [" << Stride << "]";
    OS << " (" << A.Name << ", " << nameOf(A.K) << " of " << A.ElementType
       << ")\n";
  }
  for (const ScopStatement &Stmt : M.Statements) {
    OS << "  " << Stmt.Name << ": " << toString(Stmt.Domain) << "\n    at "
       << toString(Stmt.Schedule) << "\n";
    printOperations(M, Stmt, OS);
    for (const Instruction *I : Stmt.Instructions)
      if (ShowsInstructions)
        OS << "    instruction: " << toText(*I) << "\n";
  }
  for (const ScopDeadStore &Dead : M.DeadStores)
    OS << "  " << Dead.Name << " never runs"
       << (Dead.Assumption ? ", since the model assumes " +
                                 M.Assumptions[*Dead.Assumption].Meaning
                           : "")
       << "\n";
  return Text;
}

std::string toText(const ScopModel &M, ArrayRef<ScopDependence> Dependences) {
  std::string Text = Dependences.empty() ? "  none\n" : "";
  for (const ScopDependence &D : Dependences)
    Text += std::string("  ") + nameOf(D.K) +
            (D.IsReduction ? " (reduction)" : "") + " on " +
            M.Arrays[D.Array].SourceName + ": " + toString(D.Pairs) + "\n";
  return Text;
}

} // namespace polly
