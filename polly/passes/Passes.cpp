#include "polly/passes/Passes.h"

#include "polly/driver/Driver.h"
#include "polly/driver/Selection.h"
#include "polly/driver/SelfTime.h"
#include "polly/extract/Markers.h"
#include "polly/flags/FlagTable.h"
#include "polly/math/LaneFunctions.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace polly {
namespace {

/// Tells the call graph of new functions that call one another. It takes them
/// one at a time and follows their calls at once, so each stays a declaration,
/// which it ignores, until its turn.
class GraphUpdate {
public:
  GraphUpdate(LazyCallGraph &Graph, ArrayRef<Function *> Added) : Graph(Graph) {
    for (Function *F : Added) {
      auto &Holder = Bodies[F];
      Holder.reset(
          Function::Create(F->getFunctionType(), Function::InternalLinkage));
      Holder->splice(Holder->end(), F);
    }
  }

  void addCalleesOf(Function &Caller) {
    SetVector<Function *> Waiting;
    for (Instruction &I : instructions(Caller))
      for (Value *Operand : I.operands())
        if (auto *F = dyn_cast<Function>(Operand);
            F && Bodies.contains(F) && F->empty())
          Waiting.insert(F);
    for (Function *F : Waiting) {
      if (F->empty()) {
        F->splice(F->end(), Bodies[F].get());
        Graph.addSplitFunction(Caller, *F);
        addCalleesOf(*F);
      } else {
        LazyCallGraph::Node &From = Graph.get(Caller);
        Graph.lookupRefSCC(From)->insertOutgoingEdge(From, Graph.get(*F),
                                                     LazyCallGraph::Edge::Call);
      }
    }
  }

  /// Also for those that turned out to have no caller.
  ~GraphUpdate() {
    for (auto &[F, Holder] : Bodies)
      F->splice(F->end(), Holder.get());
  }
  GraphUpdate(const GraphUpdate &) = delete;
  GraphUpdate &operator=(const GraphUpdate &) = delete;

private:
  LazyCallGraph &Graph;
  MapVector<Function *, std::unique_ptr<Function>> Bodies;
};

} // namespace

PreservedAnalyses PollySCCPass::run(LazyCallGraph::SCC &C,
                                    CGSCCAnalysisManager &AM,
                                    LazyCallGraph &Graph,
                                    CGSCCUpdateResult &Updates) const {
  if (!Log->Opts.Enabled && none_of(C, [](LazyCallGraph::Node &Node) {
        return optsIn(Node.getFunction());
      }))
    return PreservedAnalyses::all();
  FunctionAnalysisManager &FAM =
      AM.getResult<FunctionAnalysisManagerCGSCCProxy>(C, Graph).getManager();
  LazyCallGraph::SCC *Current = &C;
  bool Changed = false;
  for (LazyCallGraph::Node *Node : to_vector(make_pointer_range(C))) {
    // A function that has left this SCC is visited with its new one.
    if (Graph.lookupSCC(*Node) != Current)
      continue;
    Function &F = Node->getFunction();
    std::vector<Function *> Added = optimizeFunction(F, *Log, FAM);
    if (Added.empty())
      continue;
    Changed = true;
    FAM.invalidate(F, PreservedAnalyses::none());
    GraphUpdate(Graph, Added).addCalleesOf(F);
    Current = &updateCGAndAnalysisManagerForCGSCCPass(Graph, *Current, *Node,
                                                      AM, Updates, FAM);
  }
  if (!Changed)
    return PreservedAnalyses::all();
  PreservedAnalyses Kept;
  Kept.preserveSet<AllAnalysesOn<Function>>();
  Kept.preserve<FunctionAnalysisManagerCGSCCProxy>();
  return Kept;
}

PreservedAnalyses PollyModulePass::run(Module &M,
                                       ModuleAnalysisManager &AM) const {
  if (!Run(M, AM))
    return PreservedAnalyses::all();
  // What was inferred about globals did not know of the new functions.
  PreservedAnalyses Kept = PreservedAnalyses::none();
  if (Facts == GlobalFacts::Stale)
    Kept.abandon<GlobalsAA>();
  return Kept;
}

PreservedAnalyses PollyFunctionPass::run(Function &F,
                                         FunctionAnalysisManager &FAM) const {
  return Run(F, FAM) ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

bool optimizeAlone(Function &F, Journal &Log, FunctionAnalysisManager &FAM) {
  std::vector<Function *> Added = optimizeFunction(F, Log, FAM);
  // Inside a pipeline over the call graph, that must learn of new functions.
  // The proxy asserts that a function pass asks for nothing that can go stale.
  // We keep the graph up to date, so we ask its first member, the manager.
  const auto *Modules = *reinterpret_cast<const ModuleAnalysisManager *const *>(
      &FAM.getResult<ModuleAnalysisManagerFunctionProxy>(F));
  auto *Graph = Modules->getCachedResult<LazyCallGraphAnalysis>(*F.getParent());
  if (LazyCallGraph::Node *Node = Graph ? Graph->lookup(F) : nullptr;
      Node && Graph->lookupSCC(*Node) && !Added.empty())
    GraphUpdate(*Graph, Added).addCalleesOf(F);
  return !Added.empty();
}

bool beginModule(Module &M, Journal &Log) {
  for (auto [Flag, Patterns] :
       {std::pair("-polly-only-func=", &Log.Opts.OnlyFunctions),
        std::pair("-polly-ignore-func=", &Log.Opts.IgnoredFunctions)})
    for (const std::string &Pattern : *Patterns)
      if (Log.Opts.Enabled && none_of(M, [&](const Function &F) {
            return !F.isDeclaration() && matches(Pattern, F);
          }))
        Log.notice(Flag + Pattern + " matches no function");
  return markSelection(M, Log.Opts);
}

static void dump(const Module &M, std::vector<std::string> Paths,
                 const char *Suffix, Journal &Log) {
  if (Suffix)
    Paths.push_back(sys::path::stem(M.getModuleIdentifier()).str() + Suffix);
  if (Paths.empty() || !Log.Opts.Enabled)
    return;
  Log.Context = &M.getContext();
  std::string Text;
  raw_string_ostream(Text) << M;
  for (const std::string &Path : Paths)
    Log.write(Path, Text, /*IsAnnounced=*/true);
}

void dumpBefore(const Module &M, Journal &Log) {
  dump(M, Log.Opts.DumpBeforeFiles,
       Log.Opts.DumpBefore ? "-before.ll" : nullptr, Log);
}

bool optimizeModule(Module &M, Journal &Log, ModuleAnalysisManager &AM) {
  FunctionAnalysisManager &FAM =
      AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  bool Changed = false;
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (optimizeFunction(*F, Log, FAM).empty())
      continue;
    Changed = true;
    FAM.invalidate(*F, PreservedAnalyses::none());
  }
  return Changed;
}

bool endModule(Module &M, Journal &Log) {
  Log.Context = &M.getContext();
  bool Changed = Log.Opts.Monitor && timeNestsLeftAlone(M, Log);
  Options Idle = Log.Opts;
  if (Changed)
    Idle.GivenFlags.erase("polly-codegen-perf-monitoring");
  Changed |= finishModule(M);
  Changed |= math::mergeLaneFunctions(M);
  dump(M, Log.Opts.DumpAfterFiles, Log.Opts.DumpAfter ? "-after.ll" : nullptr,
       Log);
  // At link time, the flags have acted in the compile before.
  bool WasOptimized =
      !Log.Happened.has(Event::Code) && any_of(M, [](const Function &F) {
        return F.hasFnAttribute(GeneratedAttribute);
      });
  if (!WasOptimized)
    for (const std::string &Line : idleFlags(Idle, Log.Happened))
      Log.notice(Line);
  if (Log.Opts.Enabled || Log.Happened.has(Event::Nest) || Log.Opts.OnReport)
    Log.close(M.getSourceFileName());
  return Changed;
}

} // namespace polly
