#include "polly/loopir/Printer.h"

#include "polly/loopir/Syntax.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polly::loopir {

static std::string asIdentifier(StringRef Text) {
  std::string Name = Text.trim("(*)").str();
  for (char &C : Name)
    if (!isAlnum(C) && C != '.')
      C = '_';
  return Name.empty() || !(isAlpha(Name[0]) || Name[0] == '_') ? "_" + Name
                                                               : Name;
}

const std::string &VariableNames::declare(VarId Variable) {
  std::string Name = asIdentifier(P->Variables[numberOf(Variable)]);
  while (is_contained(make_second_range(Names), Name))
    Name += "_";
  return Names[numberOf(Variable)] = Name;
}

void VariableNames::assign(VarId Variable, std::string Name) {
  Names[numberOf(Variable)] = std::move(Name);
}

std::string VariableNames::text(const Expr &E) const {
  return E.str([&](unsigned Variable) {
    auto Found = Names.find(Variable);
    return Found != Names.end() ? Found->second
                                : "undefined" + utostr(Variable);
  });
}

namespace {

class Printer : public Syntax<Printer> {
public:
  explicit Printer(Program &P) : P(P), Names(P) {}

  void token(const Twine &Token) {
    std::string Word = Token.str();
    if (Text.empty() || Text.back() == '\n')
      Text.append(size_t(2) * Depth, ' ');
    else if (!StringRef("([#").contains(Text.back()) &&
             !is_contained({"(", ")", "[", "]", ","}, Word))
      Text += ' ';
    Text += Word;
  }
  void endLine() {
    if (!Text.empty() && Text.back() != '\n')
      Text += '\n';
  }
  void open() {
    token("{");
    endLine();
    ++Depth;
    Outer.push_back(Names);
  }
  void close() {
    Names = Outer.pop_back_val();
    --Depth;
    token("}");
  }
  SaveAndRestore<VariableNames> scope() { return {Names}; }
  bool clause(const char *Keyword, bool IsPresent) {
    if (IsPresent)
      token(Keyword);
    return IsPresent;
  }
  template <typename T, typename Walk>
  void items(const char *Open, std::vector<T> &Items, const char *Close,
             Walk Each) {
    token(Open);
    interleave(
        Items, [&](const T &Item) { Each(const_cast<T &>(Item)); },
        [&] { token(","); });
    token(Close);
  }
  template <typename T, typename Walk>
  void lines(std::vector<T> &Items, const T &, Walk Each) {
    for (T &Item : Items) {
      Each(Item);
      endLine();
    }
  }
  template <typename Walk> void buffers(Walk Each) {
    lines(P.Buffers, Buffer(), Each);
  }
  template <typename Variant>
  void alternative(const Variant &Node, ArrayRef<StringLiteral> Keywords) {
    token(Keywords[Node.index()]);
  }
  template <typename Enum>
  void choice(Enum Value, ArrayRef<StringLiteral> Keywords) {
    token(Keywords[static_cast<size_t>(Value)]);
  }
  void number(int64_t Number) { token(Twine(Number)); }
  void name(const std::string &Name) { token(asIdentifier(Name)); }
  void quoted(std::string Words) {
    replace(Words, '"', '\'');
    replace(Words, '\n', ' ');
    token("\"" + Words + "\"");
  }
  void opcode(Opcode Code) { token(infoOf(Code).Name); }
  void expression(const Expr &E) { token(Names.text(E)); }
  void declare(VarId Variable) { token(Names.declare(Variable)); }
  void variable(VarId Variable) { expression(exprOf(Variable)); }
  void bufferName(const Buffer &Own) {
    std::string Name = asIdentifier(Own.Name);
    while (is_contained(BufferNames, Name))
      Name += "_";
    token(BufferNames.emplace_back(Name));
  }
  void buffer(BufferId Id) { token(BufferNames[numberOf(Id)]); }
  void value(ValueId Value) { token("%" + Twine(numberOf(Value))); }
  void result(ValueId Value, const Instr &I) {
    if (hasResult(I)) {
      value(Value);
      token("=");
    }
  }
  void type(Type T) {
    const std::string &Element = P.Types[numberOf(T.Element)].Name;
    token(T.Lanes == 1 ? Element
                       : "<" + utostr(T.Lanes) + " x " + Element + ">");
  }

  std::string Text;

private:
  Program &P;
  VariableNames Names;
  SmallVector<VariableNames, 4> Outer;
  std::vector<std::string> BufferNames;
  unsigned Depth = 0;
};

} // namespace

std::string print(Program P) {
  Printer Out(P);
  Out.walk(P);
  return std::move(Out.Text);
}

} // namespace polly::loopir
