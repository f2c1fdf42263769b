#include "polly/passes/Passes.h"

#include "polly/passes/Driver.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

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
  FunctionAnalysisManager &FAM =
      AM.getResult<FunctionAnalysisManagerCGSCCProxy>(C, Graph).getManager();
  LazyCallGraph::SCC *Current = &C;
  bool Changed = false;
  for (LazyCallGraph::Node *Node : to_vector(make_pointer_range(C))) {
    // A function that has left this SCC is visited with its new one.
    if (Graph.lookupSCC(*Node) != Current)
      continue;
    Function &F = Node->getFunction();
    std::vector<Function *> Added = optimizeFunction(F, Opts, FAM);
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
  FunctionAnalysisManager &FAM =
      AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  bool Changed = false;
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (optimizeFunction(*F, Opts, FAM).empty())
      continue;
    Changed = true;
    FAM.invalidate(*F, PreservedAnalyses::none());
  }
  if (!Changed)
    return PreservedAnalyses::all();
  // What was inferred about globals did not know of the new functions.
  PreservedAnalyses Kept = PreservedAnalyses::none();
  Kept.abandon<GlobalsAA>();
  return Kept;
}

} // namespace polly
