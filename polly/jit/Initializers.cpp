#include "polly/jit/Initializers.h"

#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include <map>

using namespace llvm;

namespace polly {

using NamedFunctions = std::vector<std::pair<unsigned, std::string>>;

static NamedFunctions take(Module &M, StringRef List,
                           iterator_range<orc::CtorDtorIterator> Entries,
                           const std::string &Prefix) {
  NamedFunctions Taken;
  for (orc::CtorDtorIterator::Element Entry : Entries) {
    if (!Entry.Func)
      continue;
    if (Entry.Func->hasLocalLinkage()) {
      Entry.Func->setName(Prefix + Entry.Func->getName());
      Entry.Func->setLinkage(GlobalValue::ExternalLinkage);
    }
    Entry.Func->setVisibility(GlobalValue::DefaultVisibility);
    Taken.emplace_back(Entry.Priority, Entry.Func->getName());
  }
  if (GlobalVariable *Old = M.getNamedGlobal(List))
    Old->eraseFromParent();
  return Taken;
}

ModuleInitializers takeInitializers(Module &M, const std::string &Prefix) {
  ModuleInitializers Own;
  Own.Constructors =
      take(M, "llvm.global_ctors", orc::getConstructors(M), Prefix);
  Own.Destructors =
      take(M, "llvm.global_dtors", orc::getDestructors(M), Prefix);
  return Own;
}

/// Adds a module with one constructor, or destructor, that calls \p Functions
/// in the order of their priorities, or in the reverse.
static Error addCaller(orc::LLJIT &Engine, const NamedFunctions &Functions,
                       bool IsDestructor) {
  if (Functions.empty())
    return Error::success();
  std::multimap<unsigned, std::string> ByPriority(Functions.begin(),
                                                  Functions.end());
  SmallVector<StringRef> Names(make_second_range(ByPriority));
  if (IsDestructor)
    std::reverse(Names.begin(), Names.end());
  // LLJIT names its own function after the module.
  auto Context = std::make_unique<LLVMContext>();
  auto M =
      std::make_unique<Module>("caller of " + Names.front().str(), *Context);
  FunctionType *Type =
      FunctionType::get(llvm::Type::getVoidTy(*Context), false);
  Function *Caller =
      Function::Create(Type, Function::InternalLinkage, "caller", *M);
  IRBuilder<> B(BasicBlock::Create(*Context, "", Caller));
  for (StringRef Name : Names)
    B.CreateCall(M->getOrInsertFunction(Name, Type));
  B.CreateRetVoid();
  (IsDestructor ? appendToGlobalDtors : appendToGlobalCtors)(*M, Caller, 0,
                                                             nullptr);
  return Engine.addIRModule({std::move(M), std::move(Context)});
}

void Initializers::add(ModuleInitializers Own) {
  std::scoped_lock Guard(Lock);
  // Without constructors, a module is in use from the start.
  if (Own.Constructors.empty())
    append_range(Destructors, Own.Destructors);
  else
    Pending.push_back(std::move(Own));
}

Error Initializers::runConstructors() {
  std::scoped_lock Guard(Lock);
  Error Failures = Error::success();
  NamedFunctions Ready;
  for (ModuleInitializers &Own : std::exchange(Pending, {})) {
    Error Failure = Error::success();
    for (const auto &[Priority, Name] : Own.Constructors)
      if (!Failure)
        Failure = Symbols.lookup(Name).takeError();
    if (Failure) {
      Failures = joinErrors(std::move(Failures), std::move(Failure));
      Pending.push_back(std::move(Own));
      continue;
    }
    append_range(Ready, Own.Constructors);
    append_range(Destructors, Own.Destructors);
  }
  Error Failure = addCaller(Engine, Ready, /*IsDestructor=*/false);
  if (!Failure)
    Failure = Engine.initialize(Engine.getMainJITDylib());
  return joinErrors(std::move(Failures), std::move(Failure));
}

Error Initializers::runDestructors() {
  std::scoped_lock Guard(Lock);
  // The code of a module that does not link has never run.
  erase_if(Destructors, [&](const auto &Destructor) {
    return errorToBool(Symbols.lookup(Destructor.second).takeError());
  });
  if (Error Failure = addCaller(Engine, std::exchange(Destructors, {}),
                                /*IsDestructor=*/true))
    return Failure;
  // LLJIT learns of a module's destructors when it initializes the module.
  if (Error Failure = Engine.initialize(Engine.getMainJITDylib()))
    return Failure;
  return Engine.deinitialize(Engine.getMainJITDylib());
}

} // namespace polly
