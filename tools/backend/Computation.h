//===- Computation.h - A graph of tensor operations -------------*- C++ -*-===//

#ifndef POLLY_TOOLS_BACKEND_COMPUTATION_H
#define POLLY_TOOLS_BACKEND_COMPUTATION_H

#include "absl/status/status.h"
#include "tools/backend/Literal.h"

namespace backend {

/// Integers wrap. Max and Min pass a NaN on. Divide and Exp take floats.
enum class Opcode : uint8_t {
  Parameter,
  Constant,
  Copy,
  Negate,
  Exp,
  Add,
  Subtract,
  Multiply,
  Divide,
  Max,
  Min
};

/// The number of a node.
using Tensor = unsigned;

/// Every operation is a loop nest over its result, with more loops inside if it
/// reduces.
struct Node {
  struct Operand {
    Tensor Source;
    /// For each of its dimensions, the loop that indexes it; or -1 for index 0.
    std::vector<int> Loops;
  };
  Shape Result;
  /// What is done to the operands' elements.
  Opcode Map = Opcode::Copy;
  std::vector<Operand> Operands;
  /// The sizes of the inner loops, and what combines their values.
  Dimensions Reduced;
  Opcode Reducer = Opcode::Add;
  double Constant = 0;
};

/// As with XLA's builder, the first mistake is kept and reported at compile
/// time.
class Computation {
public:
  Tensor parameter(Shape Own);
  Tensor scalar(ElementType Type, double Value);
  Tensor unary(Opcode Op, Tensor A);
  /// If the ranks differ, \p Broadcast says which dimension of the larger
  /// operand each of the smaller matches; by default the last ones. Size 1
  /// stretches.
  Tensor binary(Opcode Op, Tensor A, Tensor B, std::vector<int> Broadcast = {});
  /// Sums over one dimension of each. The first \p Batch dimensions are shared.
  Tensor dot(Tensor A, Tensor B, int DimensionOfA = 1, int DimensionOfB = 0,
             int Batch = 0);
  Tensor reduce(Opcode Op, Tensor A, const std::vector<int> &Over);
  /// Dimension N of the result is dimension Order[N] of \p A.
  Tensor transpose(Tensor A, const std::vector<int> &Order);

  const std::vector<Node> &nodes() const { return Nodes; }
  const absl::Status &status() const { return Status; }
  /// The arithmetic operations of one run.
  double operationCount() const;

private:
  Tensor add(Node N);
  Tensor fail(const std::string &Message);
  const Shape &shapeOf(Tensor A) const { return Nodes.at(A).Result; }

  std::vector<Node> Nodes;
  absl::Status Status;
};

} // namespace backend

#endif
