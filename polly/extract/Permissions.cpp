#include "polly/extract/Permissions.h"

#include "llvm/IR/Instructions.h"
#include <set>

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// Returns false, as Extraction::refuse does.
static bool forbid(Extraction &X, const Instruction *Cause,
                   const std::string &What, const char *Flag) {
  return X.refuse(Cause, ReasonKind::Excluded,
                  What + ", which " + Flag + " rules out");
}

static bool permitsStatement(Extraction &X, const Statement &S,
                             const Options &Opts) {
  for (const Access &A : S.Accesses) {
    if (A.Source == NoIndex)
      continue;
    const Instruction *At = X.IR.Accesses[A.Source];
    if (A.IsIndirect && !Opts.AllowIndirectAccesses)
      return forbid(X, At, "a subscript is not affine",
                    "-polly-allow-nonaffine=false");
    if (A.IsUncertain && !A.IsIndirect && !Opts.AllowDataConditions)
      return forbid(X, At, "a condition is not affine",
                    "-polly-allow-nonaffine-branches=false");
    if (!Opts.AllowRunTimeStrides &&
        !all_of(X.Model.Arrays[A.Array].Strides,
                [](const Expr &E) { return E.isConstant(); }))
      return forbid(X, At, "the length of a row is known only at run time",
                    "-polly-delinearize=false");
  }
  for (const Operation &Op : S.Operations)
    if (Op.setsErrno() && !Opts.AllowErrnoCalls)
      return forbid(X, X.IR.Computations[Op.Source], "a call may set errno",
                    "-polly-allow-modref-calls=false");
  return true;
}

static bool permitsInstructions(Extraction &X, const Options &Opts) {
  for (Value *V : X.IR.Inputs)
    if (!Opts.AllowInvariantLoads && isa<LoadInst>(V) && X.R.defines(V))
      return forbid(X, cast<LoadInst>(V), "it loads a size or a pointer",
                    "-polly-invariant-load-hoisting=false");
  if (Opts.AllowUnsigned)
    return true;
  for (BasicBlock *Block : X.R.Blocks)
    for (const Instruction &I : *Block)
      if (is_contained({Instruction::UDiv, Instruction::URem}, I.getOpcode()) ||
          (isa<ICmpInst>(I) && cast<ICmpInst>(I).isUnsigned() &&
           !cast<ICmpInst>(I).hasSameSign()))
        return forbid(X, &I, "it has an unsigned operation",
                      "-polly-allow-unsigned-operations=false");
  return true;
}

static void waiveChecks(Scop &Model, const Options &Opts) {
  // They keep their places, which the stages of parameters count.
  for (Check &C : Model.Guard)
    if ((C.K == Check::Kind::Overlap && Opts.IgnoreAliasing) ||
        (C.K == Check::Kind::Overflow && Opts.IgnoreWrapping) ||
        (C.K == Check::Kind::Shape && Opts.IgnoreRowBounds))
      C = Check();
}

static bool permitsGuard(Extraction &X, const Options &Opts) {
  std::set<unsigned> Addresses, Sizes;
  unsigned Cases = 1;
  for (const Check &C : X.Model.Guard) {
    if (C.Passing)
      Cases += keep(isl_set_n_basic_set, C.Passing) - 1;
    if (C.K != Check::Kind::Overlap)
      continue;
    if (!Opts.AllowOverlapChecks)
      return forbid(X, nullptr, "it needs a check that " + C.Subject,
                    "-polly-use-runtime-alias-checks=false");
    C.Condition.forEachVariable([&](unsigned Variable) {
      (X.Model.Parameters[Variable].K == Parameter::Kind::Address ? Addresses
                                                                  : Sizes)
          .insert(Variable);
    });
  }
  auto IsWithin = [&](size_t Count, unsigned Limit, const char *What) {
    return Count <= Limit ||
           X.refuse(nullptr, ReasonKind::LimitExceeded,
                    "its guard has more than " + std::to_string(Limit) + What);
  };
  return IsWithin(Cases, Opts.MostAssumedCases,
                  " cases (-polly-max-disjuncts-assumed)") &&
         IsWithin(Sizes.size(), Opts.MostCheckedSizes,
                  " sizes in its overlap checks (-polly-rtc-max-parameters)") &&
         IsWithin(Addresses.size(), Opts.MostCheckedArrays,
                  " pointers in its overlap checks "
                  "(-polly-rtc-max-arrays-per-group)");
}

static void adjustOperations(Scop &Model, const Options &Opts) {
  for (Statement &S : Model.Statements) {
    for (Operation &Op : S.Operations) {
      Op.IsReorderable &=
          Opts.Reductions && (Opts.MultiplicativeReductions ||
                              Op.info().Reduces != Reduction::Product);
      if (Opts.AssumeAligned && Op.isAccess())
        S.Accesses[Op.Source].Alignment = bit_floor(Model.Types[Op.Type].Bytes);
    }
  }
}

bool applyPermissions(Extraction &X, const Options &Opts) {
  waiveChecks(X.Model, Opts);
  adjustOperations(X.Model, Opts);
  if (!Opts.AllowSideExits &&
      any_of(X.Model.Loops, [](const SourceLoop &L) { return L.HasSideExit; }))
    return forbid(X, nullptr, "a loop has a second exit",
                  "-polly-allow-error-blocks=false");
  return permitsInstructions(X, Opts) && permitsGuard(X, Opts) &&
         all_of(X.Model.Statements, [&](const Statement &S) {
           return permitsStatement(X, S, Opts);
         });
}

} // namespace polly
