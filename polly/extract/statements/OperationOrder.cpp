#include "polly/extract/statements/OperationOrder.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <map>

using namespace llvm;

namespace polly {

namespace {

using Kind = Operation::Kind;

class OperationOrder {
public:
  OperationOrder(ArrayRef<Operation> Graph, ArrayRef<unsigned> Roots)
      : Graph(Graph), Roots(Roots), Copies(Graph.size(), NoIndex),
        Loops(Graph.size()) {}

  void place(unsigned Number) {
    if (Copies[Number] != NoIndex)
      return;
    for (unsigned Start : loopsAround(Number))
      if (Copies[Start] == NoIndex)
        placeLoop(Start);
    for (unsigned Need : Graph[Number].needs())
      place(Need);
    append(Number);
  }

  unsigned copyOf(unsigned Number) const { return Copies[Number]; }

  std::vector<Operation> Ordered;

private:
  void append(unsigned Number) {
    if (Copies[Number] != NoIndex)
      return;
    Operation Op = Graph[Number];
    for (unsigned &Operand : Op.Operands)
      Operand = Copies[Operand];
    if (Op.Predicate != NoIndex)
      Op.Predicate = Copies[Op.Predicate];
    Copies[Number] = Ordered.size();
    Ordered.push_back(std::move(Op));
  }

  /// The Repeats that it depends on, outermost first.
  ArrayRef<unsigned> loopsAround(unsigned Number) {
    if (const auto &Known = Loops[Number])
      return *Known;
    const Operation &Op = Graph[Number];
    ArrayRef<unsigned> Deepest;
    if (Op.K == Kind::After)
      Deepest = loopsAround(Op.Operands[0]).drop_back();
    for (unsigned Need :
         Op.K == Kind::After ? SmallVector<unsigned, 4>() : Op.needs())
      if (loopsAround(Need).size() > Deepest.size())
        Deepest = loopsAround(Need);
    std::vector<unsigned> &Own = Loops[Number].emplace(Deepest);
    if (Op.K == Kind::Repeat)
      Own.push_back(Number);
    return Own;
  }

  bool dependsOn(unsigned Number, unsigned Test,
                 std::map<unsigned, bool> &Known) const {
    if (auto Found = Known.find(Number); Found != Known.end())
      return Found->second;
    bool Depends =
        Number == Test || any_of(Graph[Number].needs(), [&](unsigned Need) {
          return dependsOn(Need, Test, Known);
        });
    return Known[Number] = Depends;
  }

  void placeLoop(unsigned Start) {
    SmallVector<unsigned> Members, Afters;
    unsigned End = NoIndex;
    for (unsigned Number : seq<unsigned>(Graph.size())) {
      const Operation &Op = Graph[Number];
      if (is_contained(loopsAround(Number), Start))
        Members.push_back(Number);
      if (Op.K == Kind::Again && loopsAround(Number).back() == Start)
        End = Number;
      if (Op.K == Kind::After && loopsAround(Op.Operands[0]).back() == Start)
        Afters.push_back(Number);
    }
    for (unsigned Number : concat<unsigned>(Members, Afters))
      for (unsigned Need : Graph[Number].needs())
        if (!is_contained(loopsAround(Need), Start))
          place(Need);
    append(Start);
    for (size_t Place = 1; Place < Graph[End].Operands.size(); Place += 2)
      append(Graph[End].Operands[Place]);
    unsigned Test = Graph[End].Operands[0];
    std::map<unsigned, bool> IsInBody;
    auto Effects = make_filter_range(Roots, [&](unsigned Number) {
      return is_contained(loopsAround(Number), Start);
    });
    for (unsigned Number : Effects)
      if (!dependsOn(Number, Test, IsInBody))
        place(Number);
    for (unsigned Number : Afters)
      place(Graph[Number].Operands[1]);
    place(Test);
    for (unsigned Number : Effects)
      place(Number);
    place(End);
    for (unsigned Number : Afters)
      append(Number);
  }

  ArrayRef<Operation> Graph;
  ArrayRef<unsigned> Roots;
  std::vector<unsigned> Copies;
  std::vector<std::optional<std::vector<unsigned>>> Loops;
};

} // namespace

std::vector<Operation> orderOperations(ArrayRef<Operation> Graph,
                                       ArrayRef<unsigned> Roots,
                                       unsigned &Followed) {
  OperationOrder Order(Graph, Roots);
  for (unsigned Root : Roots)
    Order.place(Root);
  Followed = Followed == NoIndex ? NoIndex : Order.copyOf(Followed);
  return std::move(Order.Ordered);
}

} // namespace polly
