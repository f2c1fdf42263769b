#include "polly/driver/Journal.h"

#include "polly/RegisterPasses.h"
#include "polly/exchange/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include <mutex>

using namespace llvm;

namespace polly {

namespace {

/// The process's terminal, which all pipelines share.
struct Terminal {
  std::mutex Lock;
  StringSet<> Notices;
  bool HasError = false;
};

Terminal &terminal() {
  // Never destroyed, since a host may compile while it exits.
  static auto *Shared = new Terminal;
  return *Shared;
}

void printLocked(raw_ostream &OS, const std::string &Text) {
  std::scoped_lock Guard(terminal().Lock);
  OS << Text;
  OS.flush();
}

} // namespace

bool hasPrintedError() {
  std::scoped_lock Guard(terminal().Lock);
  return terminal().HasError;
}

bool Journal::keepsNests() const {
  return Opts.PrintReport || Opts.OnReport || !Opts.JSONReport.empty() ||
         !Opts.HTMLReport.empty();
}

void Journal::add(NestReport Nest) {
  if (keepsNests())
    Current.Nests.push_back(std::move(Nest));
}

void Journal::notice(const std::string &Message) {
  if (!is_contained(Current.Notices, Message))
    Current.Notices.push_back(Message);
  std::scoped_lock Guard(terminal().Lock);
  if (Opts.PrintNotices && terminal().Notices.insert(Message).second)
    errs() << "polly: warning: " + Message + "\n";
}

void Journal::error(const std::string &Message) {
  Current.Errors.push_back(Message);
  if (Opts.OnError)
    return Opts.OnError(Message);
  // LLVMContext::diagnose would end a host that has no handler.
  std::string Text = "polly: " + Message;
  auto *Handler =
      Context ? const_cast<DiagnosticHandler *>(Context->getDiagHandlerPtr())
              : nullptr;
  bool IsHandled =
      Handler && Handler->handleDiagnostics(DiagnosticInfoGeneric(Text));
  if (IsHandled)
    Handler->HasErrors = true;
  std::scoped_lock Guard(terminal().Lock);
  terminal().HasError = true;
  if (!IsHandled)
    errs() << "polly: error: " + Message + "\n";
}

void Journal::print(const std::string &Text) const {
  printLocked(Opts.PrintToStandardOutput ? outs() : errs(), Text);
}

bool Journal::write(const std::string &Path, StringRef Contents,
                    bool IsAnnounced) {
  if (Error Failure = writeFile(Path, Contents)) {
    error("cannot write " + toString(std::move(Failure)));
    return false;
  }
  if (IsAnnounced)
    printLocked(errs(), "polly: wrote " + Path + "\n");
  return true;
}

void Journal::writeReport(const std::string &Path, const char *Extension,
                          const std::string &Contents) {
  // If this fails, so does the write, which names the file.
  StringRef Folder = sys::path::is_separator(Path.back())
                         ? StringRef(Path)
                         : sys::path::parent_path(Path);
  if (!Folder.empty())
    std::ignore = sys::fs::create_directories(Folder);
  if (!sys::fs::is_directory(Path)) {
    write(Path, Contents);
    return;
  }
  // A build may compile one name many times, or in many folders.
  write(
      Path + "/" +
          asFileName(Current.Module + "\n" + Contents, Current.Module.size()) +
          Extension,
      Contents);
}

void Journal::close(const std::string &ModuleName) {
  Current.Module = ModuleName;
  Current.ListsSystemHeaders = Opts.ReportSystemHeaders;
  if (Opts.PrintReport)
    print(toText(Current));
  if (!Opts.JSONReport.empty())
    writeReport(Opts.JSONReport, ".json", toJSON(Current));
  if (!Opts.HTMLReport.empty())
    writeReport(Opts.HTMLReport, ".html", toHTML(Current));
  if (Opts.OnReport)
    Opts.OnReport(Current);
  Current = {};
  Happened = {};
  Context = nullptr;
}

} // namespace polly
