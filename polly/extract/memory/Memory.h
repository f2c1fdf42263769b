//===- Memory.h - The arrays of a region ------------------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_MEMORY_MEMORY_H
#define POLLY_EXTRACT_MEMORY_MEMORY_H

#include "polly/extract/memory/Shape.h"
#include "polly/extract/memory/TableScan.h"
#include "polly/extract/values/Assumptions.h"
#include "polly/extract/values/Evaluator.h"
#include "llvm/IR/Metadata.h"

namespace polly {

/// A load or store of the region, with its address as a polynomial.
struct Reference {
  llvm::Instruction *At = nullptr;
  /// If data decides the address, only its Base is known, or that is the null
  /// pointer.
  Symbolic Address;
  llvm::Type *Type = nullptr;
  /// The iterations in which it may run.
  isl::Set Domain;
  /// All but Array and Subscripts are set from the start.
  Access Modelled;
  /// Whether a statement makes it. Other loads serve only bounds and addresses.
  bool IsUsed = false;
  /// If data decides the address: the offsets that it can have, if known.
  std::optional<ExprRange> Reach;
  /// If set, it is made only if this boolean is Truth.
  llvm::Value *Test = nullptr;
  bool Truth = true;
  /// If set, the load may be made whenever this block runs.
  llvm::BasicBlock *RunsWith = nullptr;
  /// If data decides the address: its offset, with stand-ins for the data.
  std::optional<Polynomial> Footprint = {};

  /// The part of Domain in which it is this base's turn.
  isl::Set ownDomain() const {
    return Address.SwapLoop ? Domain & Modelled.Where : Domain;
  }
};

/// Collects references, then gives each base a shape and adds the checks under
/// which different subscripts, and different arrays, are different bytes.
class Memory {
public:
  Memory(Extraction &X, Symbols &Names, Evaluator &Values, Assumptions &Guard);

  unsigned add(Reference R);
  Reference &reference(unsigned Number) { return References[Number]; }
  unsigned size() const { return References.size(); }

  /// A symbol for data within \p Range, which changes at \p Depth.
  Polynomial standIn(const ExprRange &Range, unsigned Depth);

  /// Notes that the guard reads the bytes \p Range, as \p Access does.
  void addGuardRead(llvm::Instruction *Access, ExprRange Range);
  /// The same for the first values of what loops swap.
  void readSwappedCells();
  /// Checks that no write so far hits what the guard has read so far.
  bool protectGuardReads() { return protectGuardReads(nullptr); }
  /// The same, once all references are known. Writes through row pointers are
  /// left to the tests that this adds to \p RowTests.
  bool protectTables(std::vector<TableRead> &RowTests);

  bool finish();

private:
  /// The base, plus multiples of the pitches, plus one of Window.
  struct Comb {
    std::vector<Expr> Pitches;
    ExprRange Window;
  };
  struct Group {
    std::vector<unsigned> Members;
    /// One of each lot that alias analysis cannot tell apart.
    std::vector<unsigned> Kinds;
    unsigned Array = NoIndex;
    bool IsWritten = false;
    /// From the base, or from each row pointer; and the table's subscript.
    Extent Bytes, Rows;
    Expr IsRow = 1;
    /// Whether Bytes is known.
    bool IsBounded = true;
    bool IsIndirect = false;
    /// Each of these holds all of its bytes.
    llvm::SmallVector<Comb, 1> Combs;
  };
  struct GuardRead {
    /// A load, or the store that swaps it, which the model follows.
    llvm::Instruction *Access;
    ExprRange Range;
    /// References before this one have been checked against it.
    unsigned Checked = 0;
    bool IsCheckedAgainstErrno = false;
  };

  const Reference &first(const Group &G) const {
    return References[G.Members.front()];
  }
  int64_t bytesOf(const Reference &R) const;
  bool mayAlias(const Reference &A, llvm::Value *Pointer,
                const llvm::Instruction *Other) const;
  bool mayAlias(const Group &A, const Group &B) const;
  llvm::AAMDNodes tagsOf(const llvm::Instruction &Access) const;
  bool aliasesAlike(const Reference &A, const Reference &B) const;
  bool isPrivate(llvm::Value *Base) const;
  bool protectGuardReads(std::vector<TableRead> *RowTests);
  struct Stores;
  std::vector<Stores> storesThatMayHit(GuardRead &Read) const;
  bool mayBeErrno(const llvm::Instruction *Access, llvm::Value *Object) const;
  bool mayBeErrno(const Group &G) const;
  bool staysInObject(const Group &G) const;
  std::optional<ExprRange> errnoBytes(const llvm::Instruction *At);
  bool separateFromErrno(const ExprRange &Bytes, llvm::Instruction *At,
                         const std::string &Name);

  std::vector<Group> groupByBase();
  bool shapeRows(Group &G, Array &A);
  Polynomial withoutData(const Polynomial &Subscript) const;
  Extent extentOf(const Polynomial &Subscript, const isl::Set &Domain);
  bool shapeElements(Group &G, Array &A);
  bool separateDimensions(const Group &G, const std::string &Name,
                          llvm::ArrayRef<Polynomial> Strides,
                          llvm::ArrayRef<Extent> Extents);
  void findCombs(Group &G, const Shape &S,
                 llvm::ArrayRef<Extent> Extents) const;
  Hint<bool> walkTogether(const Group &A, const Group &B);
  Expr interleave(const Group &A, const Group &B);
  bool makeArray(Group &G);
  ExprRange addressesOf(const Group &G);
  bool addHazard(const Group &Read, const Group &Written);
  bool separateArrays(const std::vector<Group> &Groups);
  bool
  separatePairs(llvm::ArrayRef<std::pair<const Group *, const Group *>> Pairs);
  bool keepGuardOffLocals();
  bool separateRows(const std::vector<Group> &Groups);

  Extraction &X;
  Symbols &Names;
  Evaluator &Values;
  Assumptions &Guard;
  std::vector<Reference> References;
  std::vector<GuardRead> GuardReads;
  /// By symbol.
  std::map<unsigned, ExprRange> StandIns;
  /// Alias scopes that are declared inside say nothing across iterations.
  bool DeclaresScopes = false;
  bool HasLifetimeMarkers = false;
  /// One of the calls that may set errno, or null.
  llvm::Instruction *ErrnoCall = nullptr;
};

} // namespace polly

#endif
