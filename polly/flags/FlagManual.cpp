#include "polly/flags/FlagTable.h"

#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace polly {

constexpr const char *Preface = R"(# Flags

<!-- Written by `polly-opt -polly-list-flags`. Change polly/flags/FlagTable.cpp, not this page. -->

Give these to `polly-opt`, to `polly-clang` after `-mllvm`, to a host's `cl_opts`, or to the plugin in `POLLY_FLAGS`.
Each sets a field of `polly::Options`. A switch also takes `=true` or `=false`. If a flag is given twice, the last one
counts, except that lists of functions, files and isl options grow. A flag that has no effect on a module says so, once.
)";

static void writeRow(raw_ostream &OS, const Flag &F) {
  OS << "| `-" << F.Name << (F.Value.Expects.empty() ? "`" : "=`") << " | ";
  if (!F.IsInert)
    OS << (F.Value.Show ? F.Value.Show(Options()) : "") << " | ";
  OS << F.Help << ".";
  if (!F.IsInert && !F.Value.Expects.empty())
    OS << " Takes " << F.Value.Expects << ".";
  if (F.After.Name)
    OS << " Needs `" << F.After.Name << "`.";
  OS << " |\n";
}

std::string flagManual() {
  std::string Text = Preface;
  raw_string_ostream OS(Text);
  for (const FlagGroup &Group : flagGroups()) {
    OS << "\n## " << Group.Title << "\n\n"
       << Group.Introduction << (*Group.Introduction ? "\n\n" : "")
       << (Group.Flags.front().IsInert
               ? "| Flag | Why |\n|---|---|\n"
               : "| Flag | Default | Meaning |\n|---|---|---|\n");
    for (const Flag &F : Group.Flags)
      writeRow(OS, F);
  }
  return Text;
}

} // namespace polly
