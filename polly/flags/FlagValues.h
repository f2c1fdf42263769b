//===- FlagValues.h - The kinds of values that flags take -------*- C++ -*-===//

#ifndef POLLY_FLAGS_FLAGVALUES_H
#define POLLY_FLAGS_FLAGVALUES_H

#include "polly/flags/FlagTable.h"

namespace polly {

FlagValue toggle(bool Options::*Field);
/// A switch that sets more than a field.
FlagValue toggle(bool Default, const std::function<void(Options &, bool)> &Set);
FlagValue yesOrNo(bool Options::*Field);

/// A default of 0 that is out of range shows as automatic.
FlagValue number(unsigned Options::*Field, unsigned Least, unsigned Most);
/// Of the target. As in LLVM's Polly, -1 leaves it to that.
FlagValue property(unsigned Options::*Field, unsigned Least, unsigned Most);
FlagValue powerOfTwo(unsigned Options::*Field, unsigned Least, unsigned Most);
/// -1 is no limit.
FlagValue limit(int Options::*Field);
FlagValue sizes(std::vector<unsigned> Options::*Field, unsigned Most);

/// \p Set gets the place of the value in \p Names.
FlagValue choice(const std::vector<llvm::StringRef> &Names,
                 llvm::StringRef Default,
                 const std::function<void(Options &, unsigned)> &Set);

/// For an enumeration in the order of \p Names.
template <typename Enum>
FlagValue choice(Enum Options::*Field,
                 const std::vector<llvm::StringRef> &Names) {
  auto Default = static_cast<size_t>(Options().*Field);
  return choice(Names, Default < Names.size() ? Names[Default] : "",
                [=](Options &Opts, unsigned Place) {
                  Opts.*Field = static_cast<Enum>(Place);
                });
}

FlagValue text(std::string Options::*Field, const char *Expects);
FlagValue pattern(std::string Options::*Field);
/// These add to the list each time that the flag is given.
FlagValue paths(std::vector<std::string> Options::*Field);
FlagValue patterns(std::vector<std::string> Options::*Field);
/// Some of \p Names with commas between them, or `all`.
FlagValue subset(std::vector<std::string> Options::*Field,
                 const std::vector<llvm::StringRef> &Names);
FlagValue schedulerOption();
FlagValue parameterSet();
FlagValue coreTable();

/// For flags without effect.
FlagValue anySwitch();
FlagValue anyNumber();
FlagValue anyText();

} // namespace polly

#endif
