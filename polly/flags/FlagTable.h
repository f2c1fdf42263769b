//===- FlagTable.h - Every flag, in one place -------------------*- C++ -*-===//

#ifndef POLLY_FLAGS_FLAGTABLE_H
#define POLLY_FLAGS_FLAGTABLE_H

#include "polly/Options.h"
#include "polly/support/Event.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace polly {

/// What a flag takes, and what it does with that.
struct FlagValue {
  /// What the value must be; empty for a switch, whose value is optional.
  std::string Expects;
  /// The default, as text. Null if there is none to show.
  std::function<std::string(const Options &)> Show;
  /// Returns what is wrong with the value, as a predicate, or nothing.
  std::function<std::string(Options &, llvm::StringRef)> Apply;
};

/// Another flag, without which one can have no effect.
struct Prerequisite {
  const char *Name = nullptr;
  bool (*IsMet)(const Options &) = nullptr;
};

struct Flag {
  const char *Name;
  FlagValue Value;
  /// For a flag without effect, why it has none.
  const char *Help;
  /// What must happen in a module for the flag to act on it.
  Event Needs = Event::Always;
  Prerequisite After = {};
  bool IsInert = false;

  /// Applies \p Text, or says what is wrong with it.
  std::string applyOrExplain(Options &Opts, llvm::StringRef Text) const;
};

struct FlagGroup {
  const char *Title;
  const char *Introduction;
  std::vector<Flag> Flags;
};

/// The last of the groups.
FlagGroup inertFlags();
llvm::ArrayRef<FlagGroup> flagGroups();
llvm::ArrayRef<const Flag *> allFlags();
const Flag &nearestFlag(llvm::StringRef Name);

/// The options when no flag is given.
Options optionsWithoutFlags();

/// Splits \p Text as a shell would.
std::vector<std::string> splitFlags(llvm::StringRef Text);

/// A line for each set of given flags that had no effect, with the cause.
std::vector<std::string> idleFlags(const Options &Opts, const Events &Happened);

/// The text of docs/flags.md.
std::string flagManual();

} // namespace polly

#endif
