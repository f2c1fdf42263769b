#include "polly/testing/TextScop.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace polly {

constexpr const char *Sizes = "[p0, p1, p2] -> ";
constexpr unsigned DoubleType = 1;

TextScop::TextScop() {
  Model.Ctx = Isl.get();
  Model.Types = {{"i1", 1, false}, {"double", 8, true}};
  for (const char *Name : {"p0", "p1", "p2"}) {
    Model.Parameters.emplace_back().Name = Name;
    Model.Parameters.back().Stage = 0;
  }
  Model.Context = parameters("p0 >= 3 and p1 >= 3 and p2 >= 3");
}

isl::Set TextScop::parameters(const std::string &Constraints) const {
  return isl::Set(isl_set_read_from_str(
      Isl.get(), (Sizes + ("{ : " + Constraints + " }")).c_str()));
}

isl::PwAff TextScop::function(unsigned Number, const std::string &Text) const {
  std::string Whole =
      Sizes + ("{ [" + Counters[Number] + "] -> [(" + Text + ")] }");
  return isl::PwAff(isl_pw_aff_read_from_str(Isl.get(), Whole.c_str()));
}

Access TextScop::parseAccess(const std::string &Text, const Statement &Into) {
  auto [Name, Subscripts] = StringRef(Text).drop_back().split('[');
  Access A;
  for (StringRef Subscript : split(Subscripts, ','))
    A.Subscripts.push_back(function(Model.Statements.size(), Subscript.str()));
  std::string Wanted = Name.str();
  A.Array = find_if(Model.Arrays,
                    [&](const Array &Known) { return Known.Name == Wanted; }) -
            Model.Arrays.begin();
  if (A.Array < Model.Arrays.size())
    return A;
  Array &Added = Model.Arrays.emplace_back();
  Added.Name = Wanted;
  if (Name.starts_with("t")) {
    Added.K = Array::Kind::Temporary;
    Added.Type = DoubleType;
    Added.Loops = ArrayRef(Into.Loops).take_front(A.Subscripts.size());
    return A;
  }
  for (Expr Stride = 8; Added.Strides.size() < A.Subscripts.size();
       Stride = Stride * Expr::variable(1))
    Added.Strides.insert(Added.Strides.begin(), Stride);
  return A;
}

TextScop &TextScop::add(const std::string &Loops, const std::string &Domain,
                        const std::vector<std::string> &Accesses) {
  Counters.push_back(Loops);
  Statement Stmt;
  Stmt.Domain = isl::Set(isl_set_read_from_str(
      Isl.get(), (Sizes + ("{ [" + Loops + "] : " + Domain + " }")).c_str()));
  ArrayRef<unsigned> Open = Model.Statements.empty()
                                ? ArrayRef<unsigned>()
                                : ArrayRef(Model.Statements.back().Loops);
  for (StringRef Name : split(Loops, ',')) {
    bool IsShared = !Open.empty() && Model.Loops[Open.front()].Name == Name;
    Stmt.Loops.push_back(IsShared ? Open.front() : Model.Loops.size());
    Open = Open.drop_front(IsShared ? 1 : Open.size());
    if (!IsShared)
      Model.Loops.push_back({Name.str(), ParameterLimit, false});
  }

  auto Add = [&](Operation::Kind Kind, std::vector<unsigned> Operands,
                 Opcode Code = Opcode::None) {
    Operation &Op = Stmt.Operations.emplace_back();
    Op.K = Kind;
    Op.Type = DoubleType;
    Op.Operands = std::move(Operands);
    Op.Source = Stmt.Accesses.size() - 1;
    Op.Code = Code;
    return static_cast<unsigned>(Stmt.Operations.size() - 1);
  };
  std::vector<unsigned> Values;
  for (const std::string &Text : drop_begin(Accesses)) {
    Stmt.Accesses.push_back(parseAccess(Text, Stmt));
    Values.push_back(Add(Operation::Kind::Load, {}));
  }
  if (Values.empty())
    Values.push_back(Add(Operation::Kind::Input, {}));
  unsigned Result = Values.back();
  for (size_t Number = Values.size() - 1; Number-- > 0;)
    Result = Add(Operation::Kind::Compute, {Values[Number], Result},
                 Number == 0 ? Opcode::FAdd : Opcode::FMul);
  Stmt.Accesses.push_back(parseAccess(Accesses.front(), Stmt));
  Stmt.Accesses.back().IsWrite = true;
  Add(Operation::Kind::Store, {Result});
  Model.Statements.push_back(std::move(Stmt));
  return *this;
}

ScheduleNode TextScop::loop(const std::string &Position, ScheduleNode Body,
                            int64_t Step) {
  std::map<unsigned, isl::PwAff> Positions;
  forEachLeaf(Body, [&](const ScheduleNode &Leaf) {
    Positions[Leaf.Statement] = function(Leaf.Statement, Position);
  });
  return ScheduleNode::loop(Position, NextVariable++, std::move(Positions),
                            Step, std::move(Body));
}

ScheduleNode TextScop::leaf(unsigned Number) const {
  return ScheduleNode::instance(Number, Model.Statements[Number].Domain);
}

} // namespace polly
