//===- Statements.h - From instructions to operation graphs -----*- C++ -*-===//
//
// The code between two loops is cut into segments, each with one domain.
// Branches inside a segment become predicates and selects. A value that one
// segment needs from another is computed again if that is cheap and safe, and
// otherwise passes through a temporary with one element for each iteration of
// the loops around both.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_STATEMENTS_STATEMENTS_H
#define POLLY_EXTRACT_STATEMENTS_STATEMENTS_H

#include "polly/extract/control/Walk.h"
#include "polly/extract/memory/Shape.h"

namespace llvm {
class StoreInst;
} // namespace llvm

namespace polly {

class StatementBuilder {
public:
  StatementBuilder(Extraction &X, Symbols &Names, Evaluator &Values,
                   Memory &Arrays, Walk &Flow)
      : X(X), Names(Names), Values(Values), Arrays(Arrays), Flow(Flow) {}

  /// Builds the operations, and marks the references that they use.
  bool buildGraphs();
  /// Gives a loop over a whole array the rows that other loops see in it.
  bool splitFlatLoops();
  /// One statement for each segment. The arrays must have their shapes.
  std::vector<Statement> takeStatements();

private:
  struct Segment {
    llvm::BasicBlock *Anchor = nullptr;
    const llvm::Loop *Scope = nullptr;
    /// Its place among all.
    size_t Number = 0;
    Statement Graph;
    /// The place in the program of each operation that touches memory.
    std::vector<std::pair<unsigned, unsigned>> Ordered;
    /// For each access, its reference, or NoIndex for a scalar.
    std::vector<unsigned> References;
    /// As the innermost of the statement's own loops around it sees each.
    llvm::DenseMap<const llvm::Value *, unsigned> Known;
    /// The Again of each of those loops.
    llvm::DenseMap<const llvm::Loop *, unsigned> Ends;
    /// By Again and value of the head.
    std::map<std::pair<unsigned, unsigned>, unsigned> Afters;
    /// The pointers that the guard loads, or NoIndex for others.
    llvm::DenseMap<const llvm::Value *, unsigned> Inputs;
    /// Of a memset or a copy.
    std::optional<FlatLoop> Flat;
    /// By pointer, count and bytes.
    std::map<std::tuple<unsigned, unsigned, Polynomial>, unsigned> Offsets;
  };

  Segment &addSegment(llvm::BasicBlock *Anchor, const isl::Set &Domain);
  void cutSegments();
  bool addRoots(llvm::Instruction &I);
  void addSweep(llvm::Instruction &Call);
  void addStore(llvm::StoreInst &Store);
  bool canSink(llvm::StoreInst &Store);
  void addResults();

  unsigned add(Segment &S, Operation::Kind Kind, llvm::Type *T,
               std::vector<unsigned> Operands, unsigned Source = NoIndex);
  unsigned test(Segment &S, const isl::Set &Holds);
  unsigned logic(Segment &S, Operation::Kind Kind, unsigned A, unsigned B);
  unsigned predicateOf(Segment &S, llvm::BasicBlock *Block);
  unsigned predicateOf(Segment &S, llvm::BasicBlock *From,
                       llvm::BasicBlock *To);
  unsigned entersBlock(Segment &S, llvm::BasicBlock *Block);
  unsigned access(Segment &S, unsigned Reference, llvm::BasicBlock *Block,
                  std::vector<unsigned> Operands, unsigned Position);
  unsigned scalarAccess(Segment &S, unsigned Array,
                        std::optional<unsigned> Stored, unsigned Position);

  unsigned valueOf(Segment &S, llvm::Value *V);
  unsigned ownValueOf(Segment &S, llvm::Value *V);
  unsigned inTurns(Segment &S, const Swaps::Turns &All);
  unsigned locate(Segment &S, llvm::Instruction &I);
  unsigned demandFor(Segment &S, llvm::Instruction &I);
  unsigned compute(Segment &S, llvm::Instruction &I);
  unsigned load(Segment &S, llvm::LoadInst &Load);
  unsigned merge(Segment &S, llvm::PHINode &Phi);
  std::optional<unsigned> index(Segment &S, llvm::Instruction &I);
  void setTerms(Segment &S, unsigned Index, const Shape &Terms);
  /// \p V, or the side of it that the front end expects.
  llvm::Value *expectedValueOf(llvm::Value *V);
  bool canRepeat(llvm::Value *V, const Segment &S, unsigned &Allowance);
  bool isEverWritten(const llvm::Value *Base);

  // Addresses.cpp
  std::optional<unsigned> splitAddress(Segment &S, llvm::Instruction &GEP);
  unsigned offset(Segment &S, unsigned Pointer, llvm::Value *Count,
                  const Polynomial &Scale);
  unsigned offset(Segment &S, unsigned Pointer, const Polynomial &Bytes);
  unsigned synthesize(Segment &S, llvm::Instruction *Pattern, Opcode Code,
                      std::vector<unsigned> Operands);

  // FlatLoops.cpp
  std::optional<FlatLoop> flatLoopOf(const Segment &S);
  std::optional<Polynomial> rowLengthFor(const Segment &S,
                                         const FlatLoop &Flat);
  void splitIntoRows(Segment &S, FlatLoop &Flat, const Polynomial &Length,
                     const Polynomial &Rows, const Polynomial &Columns);

  // RunAhead.cpp
  using Recurrence = llvm::SetVector<llvm::Instruction *>;
  bool addToRecurrence(llvm::Value *V, const llvm::Loop *L, Recurrence &Found);
  Recurrence recurrencesOf(const llvm::Loop *L);
  void runAhead(const llvm::Loop *L, llvm::BasicBlock *Block);

  // OwnLoops.cpp
  unsigned endOf(Segment &S, const llvm::Loop *L);
  unsigned testOf(Segment &S, const llvm::Loop *L);
  unsigned startOf(Segment &S, const llvm::Loop *L);
  unsigned carried(Segment &S, llvm::PHINode &Phi);
  unsigned within(Segment &S, const llvm::BasicBlock *Block,
                  llvm::function_ref<unsigned()> Build);
  bool testsAt(const llvm::Loop *L, const llvm::BasicBlock *Block) const;

  unsigned addTemporary(llvm::Instruction &I, const llvm::Loop *Scope);
  unsigned temporaryOf(llvm::Instruction &I, const llvm::Loop *Scope);
  unsigned cellOf(llvm::PHINode &Phi);
  llvm::PHINode *phiToCoalesceWith(llvm::PHINode &Phi);
  bool isInduction(llvm::Instruction &I, const llvm::Loop *Scope);

  Statement finish(Segment &S);

  Extraction &X;
  Symbols &Names;
  Evaluator &Values;
  Memory &Arrays;
  Walk &Flow;
  std::deque<Segment> Segments;
  llvm::DenseMap<const llvm::Instruction *, Segment *> SegmentOf;
  /// The segments of the recurrences that run ahead, by their instructions.
  llvm::DenseMap<const llvm::Instruction *, Segment *> Ahead;
  llvm::DenseMap<const llvm::Instruction *, unsigned> PositionOf;
  llvm::DenseMap<std::pair<llvm::Instruction *, const llvm::Loop *>, unsigned>
      Temporaries;
  /// The temporary that holds each loop-carried value.
  llvm::DenseMap<llvm::PHINode *, unsigned> Cells;
  llvm::SmallPtrSet<llvm::PHINode *, 8> Coalesced;
  std::vector<llvm::PHINode *> UnwrittenCells;
  /// The own loop for which operations are being built, or null.
  const llvm::Loop *Inside = nullptr;
  /// What such loops still need, and what may in turn need them.
  llvm::SmallVector<std::function<void()>> Deferred;
  unsigned Nesting = 0;
};

} // namespace polly

#endif
