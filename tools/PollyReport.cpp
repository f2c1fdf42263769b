// Merges the JSON reports of a build, and the counters of its runs.

#include "polly/exchange/Files.h"
#include "polly/exchange/JsonText.h"
#include "polly/exchange/MergeReports.h"
#include "polly/exchange/ReportJSON.h"
#include "polly/exchange/Summary.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;
using namespace polly;

namespace {

bool hasEnding(StringRef Path, StringRef Ending) {
  return sys::path::extension(Path).equals_insensitive(Ending);
}

/// Adds \p Path, or the reports and logs in and below it.
Error collect(const std::string &Path, std::set<std::string> &Files) {
  if (!sys::fs::is_directory(Path)) {
    Files.insert(Path);
    return Error::success();
  }
  std::error_code Problem;
  for (sys::fs::recursive_directory_iterator
           Entry(Path, Problem, /*follow_symlinks=*/false),
       End;
       !Problem && Entry != End; Entry.increment(Problem))
    if ((hasEnding(Entry->path(), ".json") ||
         hasEnding(Entry->path(), ".log")) &&
        !sys::path::filename(Entry->path()).starts_with("._") &&
        sys::fs::is_regular_file(Entry->path()))
      Files.insert(Entry->path());
  return Problem ? createFileError(Path, Problem) : Error::success();
}

Expected<Report> readAll(ArrayRef<std::string> Paths) {
  std::set<std::string> Files;
  for (const std::string &Path : Paths)
    if (Error Problem = collect(Path, Files))
      return Problem;
  std::vector<Report> Parts;
  CountersByPlace Counters;
  std::set<sys::fs::UniqueID> Seen;
  for (const std::string &Path : Files) {
    auto Contents = MemoryBuffer::getFile(Path);
    if (!Contents)
      return createFileError(Path, Contents.getError());
    if (sys::fs::UniqueID File;
        !sys::fs::getUniqueID(Path, File) && !Seen.insert(File).second)
      continue;
    StringRef Text = (*Contents)->getBuffer();
    if (!hasEnding(Path, ".json")) {
      Result<std::string> Log = decodeText(Text);
      if (!Log)
        return createFileError(Path, createStringError(Log.reason().Message));
      if (!readCounters(*Log, Counters))
        errs()
            << "polly-report: warning: '" << Path
            << "' has no counters: build with -polly-codegen-perf-monitoring, "
               "and keep the program's standard error\n";
      continue;
    }
    Result<Report> Part = parseReport(Text);
    if (!Part)
      return createFileError(Path, createStringError(Part.reason().Message));
    Parts.push_back(std::move(*Part));
  }
  if (Parts.empty())
    return createStringError("there is no .json file in '" +
                             join(Paths, "' or '") +
                             "': build with -polly-report-json=FOLDER/");
  Report All = mergeReports(Parts, std::move(Counters));
  All.Module = join(Paths, ", ");
  return All;
}

} // namespace

int main(int Count, char **Arguments) {
  InitLLVM Initialized(Count, Arguments);
  cl::OptionCategory Own("polly-report");
  cl::list<std::string> Paths(cl::Positional, cl::OneOrMore, cl::cat(Own),
                              cl::desc("<folder, report.json or run.log>..."));
  cl::opt<bool> All("all", cl::desc("List every nest in full"), cl::cat(Own));
  cl::opt<unsigned> Top(
      "top", cl::value_desc("N"), cl::cat(Own),
      cl::desc("List this many nests, instead of one screen"));
  cl::opt<bool> SystemHeaders("system-headers", cl::cat(Own),
                              cl::desc("List the nests of system headers too"));
  cl::opt<std::string> Page("html", cl::value_desc("FILE"), cl::cat(Own),
                            cl::desc("Also write every nest to one page"));
  cl::HideUnrelatedOptions(Own);
  cl::ParseCommandLineOptions(Count, Arguments,
                              "Sums up Polly's reports of a whole build\n");

  ExitOnError Check("polly-report: error: ");
  Report Merged = Check(readAll(Paths));
  Merged.ListsSystemHeaders = SystemHeaders;
  if (!Page.empty())
    Check(writeFile(Page, toHTML(Merged)));
  outs() << (All ? toText(Merged) : toSummary(Merged, Top));
  return 0;
}
