#include "polly/Flags.h"

#include "polly/flags/FlagTable.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace polly {

ArrayRef<const Flag *> allFlags() {
  static const std::vector<const Flag *> Flags = [] {
    std::vector<const Flag *> All;
    for (const FlagGroup &Group : flagGroups())
      append_range(All, make_pointer_range(Group.Flags));
    return All;
  }();
  return Flags;
}

const Flag &nearestFlag(StringRef Name) {
  for (const Flag *F : allFlags())
    if (Name == F->Name)
      return *F;
  // Longer than any name, and short enough to compare quickly.
  constexpr size_t LongestName = 100;
  Name = Name.take_front(LongestName);
  return **min_element(allFlags(), [&](const Flag *A, const Flag *B) {
    return Name.edit_distance(A->Name) < Name.edit_distance(B->Name);
  });
}

std::string Flag::applyOrExplain(Options &Opts, StringRef Text) const {
  if (std::string Problem = Value.Apply(Opts, Text); !Problem.empty())
    return "'" + Text.str() + "' " + Problem;
  bool IsOff = Value.Expects.empty() &&
               (Text == "0" || Text.equals_insensitive("false"));
  Opts.GivenFlags[Name] = !IsOff;
  return "";
}

Options optionsWithoutFlags() {
  Options Opts;
  Opts.Enabled = false;
  return Opts;
}

std::vector<std::string> splitFlags(StringRef Text) {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return {Words.begin(), Words.end()};
}

Expected<Options> parseFlags(ArrayRef<std::string> Flags) {
  Options Opts = optionsWithoutFlags();
  for (StringRef Text : Flags) {
    Text = Text.trim();
    if (Text.empty())
      continue;
    StringRef Name = Text.split('=').first;
    bool HasDash = Name.consume_front("-");
    Name.consume_front("-");
    const Flag &Nearest = nearestFlag(Name);
    if (!HasDash || Name != Nearest.Name)
      return createStringError("unknown option '" + Text +
                               "'; did you mean '-" + Nearest.Name + "'?");
    std::string Problem = Nearest.applyOrExplain(Opts, Text.split('=').second);
    if (!Problem.empty())
      return createStringError("bad value for '-" + Name + "': " + Problem);
  }
  return Opts;
}

} // namespace polly
