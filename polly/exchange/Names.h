//===- Names.h - The names that users see in isl objects --------*- C++ -*-===//

#ifndef POLLY_EXCHANGE_NAMES_H
#define POLLY_EXCHANGE_NAMES_H

#include "polly/extract/Extract.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringSet.h"

namespace polly {

/// The value of the user's own IR that one of the modelled IR stands for.
using Origin = llvm::function_ref<llvm::Value *(llvm::Value *)>;

/// The identifiers of one model.
struct ScopNames {
  /// A parameter that is no size has none.
  std::vector<std::string> Parameters, Arrays;

  std::string text(const Expr &E) const;
  /// With all parameters by their names, in order.
  isl::Set forUser(const isl::Set &S) const;
  isl::Map forUser(const isl::Map &M) const;
  isl::PwAff forUser(const isl::PwAff &F) const;
  /// The reverse, without the names of tuples. A reason's message is a
  /// predicate.
  Result<isl::Set> fromUser(const isl::Set &S) const;
  Result<isl::Map> fromUser(const isl::Map &M) const;
};

/// Gives each value one name, over any number of models.
class Namer {
public:
  void assign(const llvm::Value &V, const std::string &Name);
  ScopNames namesFor(const BoundScop &Modelled, Origin Original = {});

private:
  std::string unique(const std::string &Wanted);

  llvm::DenseMap<const llvm::Value *, std::string> ByValue;
  llvm::StringMap<std::string> ByDefinition;
  llvm::StringSet<> Taken;
};

} // namespace polly

#endif
