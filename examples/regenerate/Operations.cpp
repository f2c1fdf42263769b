#include "examples/regenerate/Operations.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regenerate {

void fail(const Twine &Message) {
  errs() << "jscop_to_c: " << Message << "\n";
  std::exit(1);
}

bool has(const json::Value &In, StringRef Key) {
  return In.getAsObject() && In.getAsObject()->get(Key);
}

template <typename Found>
static auto &required(const Found &Value, StringRef Key) {
  if (!Value)
    fail("'" + Key + "' is missing or of another type");
  return *Value;
}

static const json::Object &objectWith(const json::Value &In, StringRef Key) {
  return required(In.getAsObject(), Key);
}

std::string text(const json::Value &In, StringRef Key) {
  return required(objectWith(In, Key).getString(Key), Key).str();
}

const json::Array &list(const json::Value &In, StringRef Key) {
  return required(objectWith(In, Key).getArray(Key), Key);
}

int64_t number(const json::Value &In, StringRef Key) {
  return required(objectWith(In, Key).getInteger(Key), Key);
}

/// 0 if it is no integer.
static unsigned widthOf(StringRef Type) {
  unsigned Bits = 0;
  return Type.consume_front("i") && !Type.getAsInteger(10, Bits) ? Bits : 0;
}

std::string valueType(StringRef Type) {
  if (Type == "float" || Type == "double")
    return Type.str();
  if (Type != "ptr" && widthOf(Type) == 0)
    fail("C has no type for " + Type);
  return Type == "ptr" ? "char *" : "uint64_t";
}

std::string storedType(StringRef Type) {
  return widthOf(Type)
             ? formatv("uint{0}_t", std::max(8U, bit_ceil(widthOf(Type))))
             : valueType(Type);
}

std::string narrowed(StringRef Type, const std::string &Value) {
  if (unsigned Bits = widthOf(Type))
    return formatv("((uint64_t)({0}) & {1:x}ull)", Value,
                   maskTrailingOnes<uint64_t>(Bits));
  return Value;
}

static std::string withSign(const Operand &V) {
  unsigned Spare = V.Type == "ptr" ? 0 : 64 - widthOf(V.Type);
  return formatv("((int64_t)((uint64_t){0} << {1}) >> {1})", V.Name, Spare);
}

static std::string comparison(StringRef Predicate, bool IsFloat,
                              const Operand &A, const Operand &B) {
  static const StringMap<StringRef> Relations = {{"eq", "=="}, {"ne", "!="},
                                                 {"lt", "<"},  {"le", "<="},
                                                 {"gt", ">"},  {"ge", ">="}};
  std::string Unordered =
      "__builtin_isunordered(" + A.Name + ", " + B.Name + ")";
  if (Predicate == "ord" || Predicate == "uno")
    return (Predicate == "ord" ? "!" : "") + Unordered;
  bool IsSigned = Predicate.starts_with("s");
  std::string Holds = formatv("{0} {1} {2}", IsSigned ? withSign(A) : A.Name,
                              Relations.lookup(Predicate.take_back(2)),
                              IsSigned ? withSign(B) : B.Name);
  if (!IsFloat)
    return Holds;
  return Predicate.starts_with("u") ? Unordered + " || " + Holds
                                    : "!" + Unordered + " && " + Holds;
}

/// In a form, {0} to {2} are the operands, {3} and {4} the first two with their
/// signs, {5} the type, and {6} the suffix of its math functions.
static StringRef formOf(StringRef Name) {
  static const StringMap<StringRef> Forms = {
      {"add", "{0} + {1}"},
      {"sub", "{0} - {1}"},
      {"mul", "{0} * {1}"},
      {"udiv", "{0} / {1}"},
      {"urem", "{0} % {1}"},
      {"sdiv", "{3} / {4}"},
      {"srem", "{3} % {4}"},
      {"and", "{0} & {1}"},
      {"or", "{0} | {1}"},
      {"xor", "{0} ^ {1}"},
      {"shl", "{0} << ({1} & 63)"},
      {"lshr", "{0} >> ({1} & 63)"},
      {"ashr", "{3} >> ({1} & 63)"},
      {"fadd", "{0} + {1}"},
      {"fsub", "{0} - {1}"},
      {"fmul", "{0} * {1}"},
      {"fdiv", "{0} / {1}"},
      {"fneg", "-{0}"},
      {"frem", "__builtin_fmod{6}({0}, {1})"},
      {"select", "{0} ? {1} : {2}"},
      {"all", "{0} && {1}"},
      {"any", "{0} || {1}"},
      {"not", "!{0}"},
      {"freeze", "{0}"},
      {"trunc", "{0}"},
      {"zext", "{0}"},
      {"sext", "{3}"},
      {"fpext", "{0}"},
      {"fptrunc", "{0}"},
      {"uitofp", "{0}"},
      {"sitofp", "{3}"},
      {"fptoui", "{0}"},
      {"fptosi", "(int64_t){0}"},
      {"ptrtoint", "{0}"},
      {"inttoptr", "({5}){0}"},
      // In one expression, C may fuse them just as LLVM may.
      {"llvm.fmuladd", "{0} * {1} + {2}"},
      {"llvm.abs", "{3} < 0 ? -{0} : {0}"},
      {"llvm.smax", "{3} > {4} ? {0} : {1}"},
      {"llvm.smin", "{3} < {4} ? {0} : {1}"},
      {"llvm.umax", "{0} > {1} ? {0} : {1}"},
      {"llvm.umin", "{0} < {1} ? {0} : {1}"},
      {"llvm.usub.sat", "{0} > {1} ? {0} - {1} : 0"},
      {"llvm.maxnum", "__builtin_fmax{6}({0}, {1})"},
      {"llvm.minnum", "__builtin_fmin{6}({0}, {1})"},
      {"llvm.maximum", "__builtin_elementwise_maximum({0}, {1})"},
      {"llvm.minimum", "__builtin_elementwise_minimum({0}, {1})"}};
  return Forms.lookup(Name);
}

std::string computation(const json::Value &Op, ArrayRef<Operand> Operands) {
  std::string Name = text(Op, "op"), Type = text(Op, "type");
  const char *Suffix = Type == "float" ? "f" : "";
  if (Name == "icmp" || Name == "fcmp")
    return comparison(text(Op, "predicate"), Name == "fcmp", Operands[0],
                      Operands[1]);
  if (Name == "bitcast")
    return formatv("((union {{ {0} from; {1} to; }){{{2}}).to",
                   storedType(Operands[0].Type), storedType(Type),
                   Operands[0].Name);
  if (Name == "getelementptr") {
    std::string Address =
        Operands[0].Name + " + " + itostr(number(Op, "offset"));
    for (const auto &[Scale, Index] :
         zip(list(Op, "scales"), Operands.drop_front()))
      Address += formatv(" + {0} * {1}", Scale, withSign(Index));
    return Address;
  }
  bool IsCall = Name == "call";
  // An intrinsic's name ends in its type.
  if (IsCall)
    Name = StringRef(text(Op, "callee")).rsplit('.').first.str();
  SmallVector<Operand> Padded(Operands);
  Padded.resize(3);
  if (StringRef Form = formOf(Name); !Form.empty())
    return formatv(/*Validate=*/false, Form.str().c_str(), Padded[0].Name,
                   Padded[1].Name, Padded[2].Name, withSign(Padded[0]),
                   withSign(Padded[1]), valueType(Type), Suffix);
  if (!IsCall)
    fail("it knows no operation '" + Name + "'");
  StringRef Function = Name;
  bool IsIntrinsic = Function.consume_front("llvm.");
  return formatv(
      "__builtin_{0}{1}({2})", Function, IsIntrinsic ? Suffix : "",
      join(map_range(Operands, [](const Operand &V) { return V.Name; }), ", "));
}

} // namespace regenerate
