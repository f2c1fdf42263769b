#include "polly/driver/Exchange.h"

#include "polly/exchange/Describe.h"
#include "polly/exchange/JSCoP.h"
#include "polly/exchange/LLVMDialect.h"
#include "polly/exchange/ModelText.h"
#include "polly/support/IslText.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

std::optional<Reason> applyContext(const Job &J, BoundScop &Modelled) {
  Scop &S = Modelled.Model;
  Result<Set> Given = parseParameters(S.Ctx, J.Log.Opts.Context);
  if (!Given) {
    J.Log.error("-polly-context " + Given.reason().Message);
    return Reason{ReasonKind::BadInput,
                  "-polly-context " + Given.reason().Message};
  }
  // One flag serves all regions, so each takes the parameters that it has.
  ScopNames Names = Namer().namesFor(Modelled);
  for (int D = keep(isl_set_dim, *Given, isl_dim_param); D-- > 0;) {
    const char *Name = isl_set_get_dim_name(Given->get(), isl_dim_param, D);
    if (Name && is_contained(Names.Parameters, Name))
      J.Log.Happened.note(Event::NarrowedContext);
    else
      *Given = take(isl_set_project_out, *Given, isl_dim_param, D, 1);
  }
  Given = Names.fromUser(*Given);
  if (Given && !narrowContext(S, *Given))
    return Reason{ReasonKind::Excluded,
                  "-polly-context contradicts what its model assumes"};
  return std::nullopt;
}

static std::string exportPath(const Job &J) {
  return J.Log.Opts.JSCoPFolder + "/" +
         jscopFileName(J.Account.Function, J.Account.Region);
}

std::string importPath(const Job &J) {
  const std::string &Postfix = J.Log.Opts.ImportPostfix;
  return exportPath(J) + (Postfix.empty() ? "" : "." + Postfix);
}

static std::string heading(const char *What, const Job &J) {
  return What + (" of " + J.Account.Region) + " in " + J.Account.Function +
         ":\n";
}

static void show(const Job &J, const BoundScop &Modelled,
                 const ScopNames &Names) {
  const Options &Opts = J.Log.Opts;
  const Scop &S = Modelled.Model;
  // Looking at a region must not change what becomes of it.
  Budget Limit(S.Ctx, 10UL * Opts.DependenceBudget);
  ScopModel M = describeModel(Modelled, J.R, Names, J.Facts.LI);
  M.Function = J.Account.Function;
  M.Name = J.Account.Region;
  if (Opts.PrintScops || Opts.PrintInstructions)
    J.Log.print(heading("model", J) + toText(M, Opts.PrintInstructions));
  if (Opts.PrintDependences)
    J.Log.print(heading("dependences", J) +
                toText(M, describeDependences(S, Names)));
  Result<std::string> Contents = std::string();
  if (Opts.Export)
    Contents = Opts.Dialect == JSCoPDialect::LLVM
                   ? exportForLLVM(Modelled, M.Name)
                   : exportJSCoP(M, S, Names);
  if (failed(S.Ctx))
    J.Log.notice(J.Account.Region + " in " + J.Account.Function +
                 " is not fully shown or exported: " +
                 outOfBudget("that", "-polly-dependences-computeout").Message);
  else if (!Contents)
    J.Log.notice(J.Account.Region + " in " + J.Account.Function +
                 " is not exported: " + Contents.reason().Message);
  else if (Opts.Export && Opts.Import && Opts.ImportPostfix.empty() &&
           sys::fs::exists(exportPath(J)))
    J.Log.notice("-polly-export keeps " + exportPath(J) +
                 ", which is being imported");
  else if (Opts.Export)
    J.Log.write(exportPath(J), *Contents, /*IsAnnounced=*/true);
}

static Result<Directions> readDirections(const Job &J, BoundScop &Modelled,
                                         const ScopNames &Names) {
  std::string Path = importPath(J);
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status) == std::errc::no_such_file_or_directory) {
    J.Log.notice("-polly-import finds no file " + Path +
                 ", so that region keeps its own schedule");
    return Directions();
  }
  if (sys::fs::exists(Status) && !sys::fs::is_regular_file(Status))
    return Reason{ReasonKind::BadInput, "it is no regular file"};
  if (Status.getSize() > MaxJSCoPBytes)
    return Reason{ReasonKind::BadInput,
                  "it is larger than " + std::to_string(MaxJSCoPBytes >> 20) +
                      " MB"};
  ErrorOr<std::unique_ptr<MemoryBuffer>> Contents = MemoryBuffer::getFile(Path);
  if (!Contents)
    return Reason{ReasonKind::BadInput, Contents.getError().message()};
  Budget Limit(Modelled.Model.Ctx,
               DirectedAllowance * J.Log.Opts.DependenceBudget);
  StringRef Text = (*Contents)->getBuffer();
  return J.Log.Opts.Dialect == JSCoPDialect::LLVM
             ? importFromLLVM(Text, Modelled)
             : importJSCoP(Text, Modelled.Model, Names);
}

static void showImport(const Job &J, const BoundScop &Modelled,
                       const Directions &Given) {
  Budget Limit(Modelled.Model.Ctx, J.Log.Opts.DependenceBudget);
  ScopNames Names = Namer().namesFor(Modelled);
  ScopModel M = describeModel(Modelled, J.R, Names, J.Facts.LI);
  for (auto [Stmt, Time] : zip(M.Statements, Given.Times))
    Stmt.Schedule = named(Names.forUser(Time), isl_dim_in, Stmt.Name);
  J.Log.print(heading("imported model", J) +
              toText(M, /*ShowsInstructions=*/false));
}

Result<Directions> exchangeModel(const Job &J, BoundScop &Modelled) {
  const Options &Opts = J.Log.Opts;
  bool IsShown = Opts.PrintScops || Opts.PrintInstructions ||
                 Opts.PrintDependences || Opts.Export;
  if (!IsShown && !Opts.Import)
    return Directions();
  ScopNames Names = Namer().namesFor(Modelled);
  if (IsShown)
    show(J, Modelled, Names);
  if (!Opts.Import)
    return Directions();
  Result<Directions> Given = readDirections(J, Modelled, Names);
  if (Given && Opts.PrintImports)
    showImport(J, Modelled, *Given);
  return Given;
}

} // namespace polly
