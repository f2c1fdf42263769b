//===- Extraction.h - What the parts of one extraction share ----*- C++ -*-===//

#ifndef POLLY_EXTRACT_EXTRACTION_H
#define POLLY_EXTRACT_EXTRACTION_H

#include "polly/extract/Extract.h"
#include "polly/extract/prepare/Region.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace llvm {
class DataLayout;
} // namespace llvm

namespace polly {

/// What one attempt does not try to model exactly.
struct Concessions {
  /// These, and the loops inside them, are parts of statements.
  llvm::SmallVector<const llvm::Loop *> OwnLoops;
  bool HasGates = false;
  /// Whether a load may go through a pointer that the guard cannot know.
  bool FollowsPointers = false;
  /// Whether a load that could check itself takes a range that may be too wide.
  bool PrefersRanges = false;
  /// Whether pointers into one buffer are one array, not several.
  bool JoinsViews = false;
  /// Loads of the lengths or ends of rows, which the guard must find all alike.
  llvm::SmallVector<const llvm::Value *> RowLengths;
  /// Of a loop whose trips the guard counts.
  ExitSlice Counted;
};

/// The region, the model under construction, and the first obstacle met.
class Extraction : public FunctionFacts, public Concessions {
public:
  Extraction(const Region &R, const FunctionFacts &Facts,
             const Concessions &Given, isl_ctx *Ctx);

  /// Records the first reason. Returns false, for the caller to pass on.
  bool refuse(const llvm::Instruction *Cause, ReasonKind Kind,
              std::string Message);
  bool failed() const { return Failure || isl::failed(Model.Ctx); }

  /// A name for \p V that its user may recognize, or \p Fallback.
  std::string nameOf(llvm::Value *V, const std::string &Fallback) const;
  unsigned typeOf(llvm::Type *T);
  unsigned inputOf(llvm::Value *V);
  unsigned addArray(Array::Kind Kind, std::string Name);

  /// The innermost loop around \p Block that is part of a statement, or null.
  const llvm::Loop *ownLoopOf(const llvm::BasicBlock *Block) const;
  /// The innermost modelled loop around \p Block, or null.
  const llvm::Loop *scopeOf(const llvm::BasicBlock *Block) const;
  const llvm::Loop *scopeOf(const llvm::Value *V) const;
  const llvm::Loop *parentOf(const llvm::Loop *L) const;
  unsigned depthOf(const llvm::Loop *Scope) const;
  /// All points of \p Depth dimensions.
  isl::Set universe(unsigned Depth) const;

  const Region &R;
  Reader For = Reader::Optimizer;
  bool AllowsConditionalLoops = false;
  bool AllowsScans = false;
  /// Whether a load whose range is not known may be checked where it is made.
  bool AllowsHazards = false;
  /// Whether an address may be computed by other operations than the source's.
  bool SplitsAddresses = false;
  bool StoresInOwnLoops = false;
  /// Whether arrays that are only read are split into rows as well.
  bool FindsAllRows = false;
  /// Whether files or flags refer to the names, which must then never change.
  bool HasStableNames = true;
  /// The blocks behind a flag that the guard must find off, since they cannot
  /// be modelled.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 4> RuledOut;
  const llvm::DataLayout &DL;
  Scop Model;
  Binding IR;
  std::optional<Reason> Failure;

private:
  llvm::DenseMap<llvm::Value *, unsigned> InputNumbers;
};

bool allowsCompoundStatements(const Options &Opts, Reader For);

Result<BoundScop> extractWith(const Concessions &Given, const Region &R,
                              const FunctionFacts &Facts, isl_ctx *Ctx,
                              const Options &Opts, Reader For);

/// Whether \p Inner is \p Outer or inside it. Null is the whole region.
bool encloses(const llvm::Loop *Outer, const llvm::Loop *Inner);

} // namespace polly

#endif
