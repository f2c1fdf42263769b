#include "polly/jit/Linker.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ObjectFile.h"

using namespace llvm;

namespace polly {

/// What ORC reports during a lookup, beside its result. It links on the thread
/// that looks up.
static thread_local std::string Reported;

Linker::Linker(orc::LLJIT &Engine) : Engine(Engine) {
  Engine.getExecutionSession().setErrorReporter(
      [](Error Failure) { Reported += toString(std::move(Failure)) + "\n"; });
}

Error Linker::add(std::unique_ptr<MemoryBuffer> Object) {
  auto File = object::ObjectFile::createObjectFile(*Object);
  if (!File)
    return File.takeError();
  Unit Added;
  std::vector<std::pair<std::string, bool>> Defined;
  for (const object::SymbolRef &Symbol : (*File)->symbols()) {
    uint32_t Flags = cantFail(Symbol.getFlags());
    if (Flags & object::SymbolRef::SF_Global)
      (Flags & object::SymbolRef::SF_Undefined ? Added.Needs : Defined)
          .emplace_back(cantFail(Symbol.getName()),
                        Flags & object::SymbolRef::SF_Weak);
  }
  std::scoped_lock Guard(Lock);
  if (Error Clash = Engine.addObjectFile(std::move(Object)))
    return Clash;
  Units.push_back(std::move(Added));
  for (const auto &[Symbol, IsWeak] : Defined)
    if (Unit *&Owner = Definitions[Symbol]; !Owner || !IsWeak)
      Owner = &Units.back();
  return Error::success();
}

/// Whether the process, a library or the linker itself has \p Symbol.
bool Linker::isExternal(StringRef Symbol) {
  orc::JITDylibSearchOrder Order = Engine.getMainJITDylib().withLinkOrderDo(
      [](const orc::JITDylibSearchOrder &Own) { return Own; });
  orc::ExecutionSession &Session = Engine.getExecutionSession();
  return Symbol == "_GLOBAL_OFFSET_TABLE_" ||
         !errorToBool(
             Session.lookup(Order, Session.intern(Symbol)).takeError());
}

Expected<void *> Linker::lookup(StringRef Name) {
  std::scoped_lock Guard(Lock);
  SetVector<Unit *> Needed;
  SetVector<StringRef> Missing;
  if (Unit *Owner = Definitions.lookup(Engine.mangle(Name)))
    Needed.insert(Owner);
  for (size_t Place = 0; Place < Needed.size(); ++Place) {
    if (Needed[Place]->IsLinked)
      continue;
    for (const auto &[Symbol, IsWeak] : Needed[Place]->Needs) {
      if (Unit *Owner = Definitions.lookup(Symbol))
        Needed.insert(Owner);
      else if (!IsWeak && !isExternal(Symbol))
        Missing.insert(Symbol);
    }
  }
  if (!Missing.empty())
    return createStringError(
        "'" + Name +
        "' needs symbols that nothing defines: " + join(Missing, ", "));
  Reported.clear();
  Expected<orc::ExecutorAddr> Address = Engine.lookup(Name);
  if (!Address)
    return createStringError(Reported + toString(Address.takeError()));
  for (Unit *Own : Needed)
    Own->IsLinked = true;
  return Address->toPtr<void *>();
}

} // namespace polly
