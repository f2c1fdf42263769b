//===- TableScan.h - Reading tables no further than the original ----------===//
//
// A table may be shorter than the loop over it, if the loop stops at a
// sentinel:
//
//   for (i = 0; i < capacity; i++)
//     for (k = 0; k < n; k++) {
//       if (k >= row[i].length) return;
//       ...
//
// So the guard may read `row[i]` only once it knows that the original gets that
// far: all that the original reads before must have passed its test.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_MEMORY_TABLESCAN_H
#define POLLY_EXTRACT_MEMORY_TABLESCAN_H

#include "polly/extract/values/Symbols.h"

namespace polly {

struct TableEntry {
  llvm::Value *Table = nullptr;
  /// In bytes. It has no product of counters.
  Polynomial Offset;
  llvm::Type *Type = nullptr;
};

/// Entries of tables that the original reads, and what must hold of them for
/// the original to go on as modelled.
struct TableRead {
  /// The original has read the entries by the time that it has run this.
  llvm::Instruction *At = nullptr;
  isl::Set Domain;
  std::vector<TableEntry> Entries;
  /// In terms of entryVariable.
  Expr Holds;
  /// A computation that must give Outcome for the entry, or NoIndex.
  unsigned Test = NoIndex;
  bool Outcome = true;
  std::string Subject = "each row is long enough, and overlaps no size";
};

/// The values that \p Position takes in \p Domain.
isl::Set entriesRead(const Extraction &X, const isl::PwAff &Position,
                     const isl::Set &Domain);

/// Whether EntryVariable, which lies between two of \p Entries, is one of them.
/// The guard must skip the others: they may be in pages that cannot be read.
Expr isAmong(const isl::Set &Entries);

/// Appends a check that tests each entry once, in the order in which the
/// original first reads them. Every other way to leave the nest before one of
/// \p Reads must be ruled out already.
void addTableScan(Extraction &X, Symbols &Names, std::vector<TableRead> Reads);

} // namespace polly

#endif
