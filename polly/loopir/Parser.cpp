#include "polly/loopir/Parser.h"

#include "polly/loopir/Syntax.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"
#include <map>

using namespace llvm;

namespace polly::loopir {

namespace {

/// After the first error it sees no more tokens, so that every loop ends.
class Lexer {
public:
  explicit Lexer(StringRef Text) : Whole(Text), Rest(Text) { advance(); }

  StringRef peek() const { return Next; }

  StringRef take() {
    StringRef Taken = Next;
    advance();
    return Taken;
  }
  bool accept(StringRef Token) {
    if (Next != Token)
      return false;
    advance();
    return true;
  }
  void expect(StringRef Token) {
    if (!accept(Token))
      fail("'" + Token + "'");
  }
  void fail(const Twine &Wanted) {
    if (Problem.empty())
      Problem = ("line " + Twine(Whole.drop_back(Rest.size()).count('\n') + 1) +
                 ": expected " + Wanted + ", not " +
                 (Next.empty() ? "the end" : "'" + Next + "'"))
                    .str();
    Rest = Next = "";
  }

  std::string Problem;

private:
  void advance() {
    while ((Rest = Rest.ltrim()).starts_with("//"))
      Rest = Rest.drop_until([](char C) { return C == '\n'; });
    size_t Length = Rest.take_while([](char C) {
                          return isAlnum(C) || StringRef("_.%").contains(C);
                        })
                        .size();
    if (Rest.starts_with("\""))
      Length = std::min(Rest.find('"', 1), Rest.size()) + 1;
    else if (Length == 0)
      Length =
          is_contained({">=", "==", "&&", "||"}, Rest.take_front(2)) ? 2 : 1;
    Next = Rest.take_front(Length);
    Rest = Rest.drop_front(Next.size());
  }

  StringRef Whole, Rest, Next;
};

class Parser : public Syntax<Parser> {
public:
  Parser(StringRef Text, Program &P) : In(Text), P(P) {}

  void token(StringRef Token) { In.expect(Token); }
  void endLine() {}
  void open() {
    token("{");
    Outer.push_back(Variables);
  }
  void close() {
    Variables = Outer.pop_back_val();
    token("}");
  }
  SaveAndRestore<std::map<StringRef, VarId>> scope() { return {Variables}; }
  bool clause(StringRef Keyword, bool) { return In.accept(Keyword); }
  template <typename T, typename Walk>
  void items(StringRef Open, std::vector<T> &Items, StringRef Close,
             Walk Each) {
    token(Open);
    if (In.peek() != Close)
      do
        Each(Items.emplace_back());
      while (In.accept(","));
    token(Close);
  }
  template <typename T, typename Walk>
  void lines(std::vector<T> &Items, const T &Blank, Walk Each) {
    while (!is_contained({"", "}"}, In.peek()))
      Each(Items.emplace_back(Blank));
  }
  template <typename Walk> void buffers(Walk Each) {
    while (is_contained({"array", "rows", "local"}, In.peek()))
      Each(P.Buffers.emplace_back());
  }
  template <typename Variant>
  void alternative(Variant &Node, ArrayRef<StringLiteral> Keywords) {
    size_t Place = 0;
    choice(Place, Keywords);
    become(Node, Place,
           std::make_index_sequence<std::variant_size_v<Variant>>());
  }
  template <typename Enum>
  void choice(Enum &Value, ArrayRef<StringLiteral> Keywords) {
    const auto *Found = find(Keywords, In.peek());
    if (Found == Keywords.end())
      return In.fail("one of " + join(Keywords, ", "));
    Value = static_cast<Enum>(Found - Keywords.begin());
    In.take();
  }
  void number(int64_t &Number) {
    bool IsNegative = In.accept("-");
    if (In.peek().getAsInteger(10, Number))
      In.fail("a number");
    In.take();
    Number = IsNegative ? -Number : Number;
  }
  void name(std::string &Name) { Name = In.take(); }
  void quoted(std::string &Words) {
    if (!In.peek().starts_with("\""))
      In.fail("a string");
    Words = In.take().trim('"');
  }
  void opcode(Opcode &Code) {
    const auto *Row = find_if(OperationTable, [&](const OperationInfo &Own) {
      return Own.Name == In.peek();
    });
    if (Row == std::end(OperationTable))
      return In.fail("an operation");
    Code = static_cast<Opcode>(Row - OperationTable);
    In.take();
  }
  void expression(Expr &E) { E = binary(0); }
  void declare(VarId &Variable) {
    StringRef Name = In.take();
    Variable = Variables[Name] = P.addVariable(Name.str());
  }
  void variable(VarId &Variable) { lookUp(Variables, Variable, "a variable"); }
  void bufferName(Buffer &Own) {
    Buffers[In.peek()] = BufferId(P.Buffers.size() - 1);
    name(Own.Name);
  }
  void buffer(BufferId &Id) { lookUp(Buffers, Id, "a buffer"); }
  void value(ValueId &Value) { lookUp(Values, Value, "a value"); }
  void result(ValueId Value, const Instr &) {
    if (numberOf(Value) == 0)
      Values.clear();
    if (In.peek().starts_with("%")) {
      Values[In.take()] = Value;
      token("=");
    }
  }
  void type(Type &T) {
    int64_t Lanes = 1;
    bool IsVector = In.accept("<");
    if (IsVector) {
      number(Lanes);
      token("x");
    }
    T = {elementType(), static_cast<unsigned>(Lanes)};
    if (IsVector)
      token(">");
  }

  Lexer In;

private:
  template <typename Variant, size_t... Places>
  static void become(Variant &Node, size_t Place,
                     std::index_sequence<Places...>) {
    ((Places == Place
          ? void(Node = std::variant_alternative_t<Places, Variant>())
          : void()),
     ...);
  }

  template <typename Id>
  void lookUp(const std::map<StringRef, Id> &Known, Id &Found,
              const char *Wanted) {
    auto Entry = Known.find(In.peek());
    if (Entry == Known.end())
      return In.fail(Wanted);
    Found = Entry->second;
    In.take();
  }

  TypeId elementType() {
    StringRef Name = In.peek();
    unsigned Bits = StringSwitch<unsigned>(Name)
                        .Cases({"half", "bfloat"}, 16)
                        .Case("float", 32)
                        .Cases({"double", "ptr"}, 64)
                        .Default(0);
    if (Bits == 0 &&
        (!Name.starts_with("i") || Name.drop_front().getAsInteger(10, Bits)))
      In.fail("a type");
    In.take();
    size_t Place =
        find_if(P.Types, [&](const ValueType &T) { return T.Name == Name; }) -
        P.Types.begin();
    if (Place == P.Types.size())
      P.Types.push_back(
          {Name.str(), (Bits + 7) / 8, Bits % 8 == 0 && Name != "ptr"});
    return TypeId(Place);
  }

  /// The operators from \p Level on, which bind ever more tightly.
  Expr binary(unsigned Level) {
    struct Operator {
      StringLiteral Token;
      unsigned Level;
      Expr (*Apply)(const Expr &, const Expr &);
    };
    static const Operator Operators[] = {
        {"||", 0, polly::operator|| },
         {"&&", 1, polly::operator&& }, {">=", 2, atLeast},
          {"==", 2, polly::equal},
          {"+", 3, polly::operator+ },
           {"-", 3, polly::operator- }, {"*", 4, polly::operator* } };
    Expr Left = primary();
    while (true) {
      const Operator *Found = find_if(Operators, [&](const Operator &Own) {
        return Own.Token == In.peek() && Own.Level >= Level;
      });
      if (Found == std::end(Operators))
        return Left;
      In.take();
      Left = Found->Apply(Left, binary(Found->Level + 1));
    }
  }

  Expr primary() {
    constexpr unsigned MaxDepth = 200;
    SaveAndRestore Deeper(Depth, Depth + 1);
    if (Depth > MaxDepth)
      In.fail("a simpler expression");
    if (In.accept("-"))
      return primary() * -1;
    if (In.accept("(")) {
      Expr Inner = binary(0);
      if (In.accept("?")) {
        Expr Then = binary(0);
        token(":");
        Inner = select(Inner, Then, binary(0));
      }
      token(")");
      return Inner;
    }
    if (int64_t Number = 0; !In.peek().getAsInteger(10, Number)) {
      In.take();
      return Number;
    }
    StringRef Name = In.peek();
    if (Variables.count(Name) || !is_contained({"floor", "min", "max"}, Name)) {
      VarId Variable{};
      variable(Variable);
      return exprOf(Variable);
    }
    In.take();
    token("(");
    Expr First = binary(0);
    token(Name == "floor" ? "/" : ",");
    Expr Second = binary(0);
    token(")");
    return (Name == "floor" ? floorDiv
            : Name == "min" ? minimum
                            : maximum)(First, Second);
  }

  Program &P;
  std::map<StringRef, VarId> Variables;
  SmallVector<std::map<StringRef, VarId>, 4> Outer;
  std::map<StringRef, BufferId> Buffers;
  std::map<StringRef, ValueId> Values;
  unsigned Depth = 0;
};

} // namespace

Expected<Program> parse(StringRef Text) {
  Program P;
  P.Types.push_back({"i1", 1, false});
  Parser Reader(Text, P);
  Reader.walk(P);
  if (!Reader.In.peek().empty())
    Reader.In.fail("a statement");
  if (!Reader.In.Problem.empty())
    return createStringError(Reader.In.Problem);
  return P;
}

} // namespace polly::loopir
