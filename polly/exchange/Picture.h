//===- Picture.h - A control flow graph, for Graphviz -----------*- C++ -*-===//

#ifndef POLLY_EXCHANGE_PICTURE_H
#define POLLY_EXCHANGE_PICTURE_H

#include "polly/Report.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/raw_ostream.h"

namespace llvm {
class BasicBlock;
class Function;
class LoopInfo;
} // namespace llvm

namespace polly {

/// A function as it was at one moment, and the verdicts that its loops get
/// afterwards.
class Picture {
public:
  Picture(const llvm::Function &F, const llvm::LoopInfo &LI);
  void mark(const llvm::BasicBlock *Header, const NestReport &Verdict);
  std::string toDOT(const std::string &Title, bool ShowsInstructions) const;

private:
  struct Node {
    std::string Name;
    std::vector<std::string> Instructions;
    std::vector<unsigned> Successors;
  };
  /// The first is the whole function, and the others are its loops.
  struct Cluster {
    std::vector<unsigned> Nodes, Inner;
    std::vector<std::string> Label;
    const char *Color = nullptr;
  };
  void write(llvm::raw_ostream &OS, unsigned Number,
             bool ShowsInstructions) const;

  std::vector<Node> Nodes;
  std::vector<Cluster> Clusters;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> ClusterOf;
};

} // namespace polly

#endif
