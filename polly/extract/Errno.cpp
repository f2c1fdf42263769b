#include "polly/extract/Errno.h"

#include "polly/extract/Library.h"
#include "polly/extract/Opcodes.h"
#include "llvm/Analysis/AliasAnalysis.h"

using namespace llvm;

namespace polly {

/// A loop has the place of its first call. The calls in a statement's own loop
/// share one, since they keep their order.
static void rankCalls(Scop &Model) {
  std::map<unsigned, unsigned> PlaceOfLoop;
  unsigned Place = 0, OwnLoops = 0;
  for (Statement &S : Model.Statements) {
    for (Operation &Op : S.Operations) {
      if (Op.setsErrno()) {
        for (unsigned Loop : S.Loops)
          Op.Rank.push_back(PlaceOfLoop.emplace(Loop, Place).first->second);
        Op.Rank.push_back(Place);
      }
      OwnLoops += Op.K == Operation::Kind::Repeat;
      OwnLoops -= Op.K == Operation::Kind::Again;
      Place += OwnLoops == 0;
    }
  }
}

/// A user's own transformation must keep the order of the calls.
static void addErrnoArray(Extraction &X) {
  Access Errno;
  Errno.Array = X.addArray(Array::Kind::Errno, "errno");
  Errno.IsWrite = Errno.IsUncertain = true;
  for (Statement &S : X.Model.Statements)
    if (S.setsErrno())
      S.Accesses.push_back(Errno);
}

bool modelErrno(Extraction &X, Memory &Arrays) {
  Instruction *Call = nullptr;
  std::optional<int> Value;
  for (const Statement &S : X.Model.Statements) {
    for (const Operation &Op : S.Operations) {
      if (!Op.setsErrno())
        continue;
      Call = X.IR.Computations[Op.Source];
      int Own = onlyErrnoValue(*Call, X.TLI);
      Value = !Value || *Value == Own ? Own : 0;
    }
  }
  if (!Call)
    return true;
  for (unsigned Number = 0; Number < Arrays.size(); ++Number) {
    const Reference &R = Arrays.reference(Number);
    // The guard would always fail for an access to errno itself.
    if (R.Type->isIntegerTy(32) && R.Address.Value.isZero() &&
        isa<CallBase>(R.Address.Base) &&
        isModSet(X.AA.getModRefInfo(Call, MemoryLocation::get(R.At))))
      return X.refuse(R.At, ReasonKind::OpaqueCall, "it may access errno");
  }
  if (Value != 0)
    return true;
  if (errnoFunction(*Call->getModule()).empty())
    return X.refuse(Call, ReasonKind::OpaqueCall,
                    "its calls may set errno to different values, and the "
                    "target has no known way to read that");
  rankCalls(X.Model);
  if (X.For != Reader::Optimizer)
    addErrnoArray(X);
  return true;
}

} // namespace polly
