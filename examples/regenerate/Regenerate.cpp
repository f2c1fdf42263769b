// Turns a JSCoP file into a C function that can replace its region. It reads
// nothing else, and knows nothing of Polly or of IR: only JSON and isl.
// Usage: jscop_to_c FILE.jscop NAME > NAME.c

#include "examples/regenerate/Operations.h"
#include "polly/IslHandle.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "isl/ast_build.h"

using namespace llvm;
using namespace polly::isl;
using namespace regenerate;

namespace {

constexpr const char *Prelude = R"(#include <stdint.h>
#include <stdlib.h>
#define min(a, b) ({ int64_t a_ = (a), b_ = (b); a_ < b_ ? a_ : b_; })
#define max(a, b) ({ int64_t a_ = (a), b_ = (b); a_ > b_ ? a_ : b_; })
#define floord(a, b) ({ int64_t a_ = (a), b_ = (b); (a_ < 0 ? a_ - b_ + 1 : a_) / b_; })
)";

std::string adopt(char *Owned) {
  if (!Owned)
    fail("isl could not read or print a part of the file");
  std::string Text = Owned;
  std::free(Owned);
  return Text;
}

class Writer {
public:
  Writer(isl_ctx *Ctx, const json::Value &File)
      : Ctx(Ctx), File(File),
        Context(isl_set_read_from_str(Ctx, text(File, "context").c_str())) {}

  void run(const std::string &Name) {
    OS << Prelude << "\nvoid " << Name
       << "(const int64_t *parameters_, void *const *arrays_, const int64_t "
          "*strides_, const void *const *inputs_) {\n";
    for (const auto &[Place, P] : enumerate(list(File, "parameters")))
      OS << formatv("  const int64_t {0} = parameters_[{1}];\n",
                    text(P, "name"), Place);
    for (const auto &[Place, Array] : enumerate(list(File, "arrays")))
      declareArray(Array, Place);
    UnionMap Schedule =
        take(isl_union_map_empty, keep(isl_set_get_space, Context));
    for (const json::Value &S : list(File, "statements")) {
      if (has(S, "never_runs"))
        continue;
      defineStatement(S);
      Schedule =
          take(isl_union_map_add_map, Schedule,
               take(isl_map_intersect_domain, map(S, "schedule"), domain(S)));
    }
    isl_ast_build *Build = isl_ast_build_from_context(Context.copy());
    isl_ast_node *Loops =
        isl_ast_build_node_from_schedule_map(Build, Schedule.release());
    OS << adopt(isl_ast_node_to_C_str(Loops)) << Cleanup << "}\n";
    isl_ast_node_free(Loops);
    isl_ast_build_free(Build);
  }

private:
  Map map(const json::Value &In, StringRef Key) const {
    return Map(isl_map_read_from_str(Ctx, text(In, Key).c_str()));
  }
  Set domain(const json::Value &S) const {
    return Set(isl_set_read_from_str(Ctx, text(S, "domain").c_str()));
  }

  /// Makes the counters into parameters, i0, i1 and so on, which C can name.
  static Set withCounters(Map M) {
    int Depth = keep(isl_map_dim, M, isl_dim_in);
    for (int D = 0; D < Depth; ++D)
      M = Map(isl_map_set_dim_name(M.release(), isl_dim_in, D,
                                   ("i" + itostr(D)).c_str()));
    return take(isl_map_range, take(isl_map_move_dims, M, isl_dim_param, 0,
                                    isl_dim_in, 0, Depth));
  }

  template <typename T, typename Function>
  static std::string inC(Function Convert, const Handle<T> &Object,
                         Space Parameters) {
    isl_ast_build *Build = isl_ast_build_from_context(
        isl_set_universe(isl_space_params(Parameters.release())));
    isl_ast_expr *Expression = Convert(Build, Object.copy());
    std::string Text = "(" + adopt(isl_ast_expr_to_C_str(Expression)) + ")";
    isl_ast_expr_free(Expression);
    isl_ast_build_free(Build);
    return Text;
  }

  /// The least value of a dimension, or the greatest.
  static std::string
  extreme(const Set &Points, int D,
          decltype(isl_set_dim_min) *Which = isl_set_dim_min) {
    if (keep(isl_set_is_empty, Points) == isl_bool_true)
      return "0";
    PwAff Value = take(Which, Points, D);
    return inC(isl_ast_build_expr_from_pw_aff, Value,
               keep(isl_pw_aff_get_domain_space, Value));
  }

  Set elementsOf(const std::string &Array) const {
    Set All;
    for (const json::Value &S : list(File, "statements")) {
      for (const json::Value &Access : list(S, "accesses")) {
        Set Own = take(isl_set_apply, domain(S), map(Access, "relation"));
        if (Own && isl_set_get_tuple_name(Own.get()) == Array)
          All = All ? take(isl_set_union, All, Own) : Own;
      }
    }
    return take(isl_set_intersect_params, All, Context);
  }

  /// A temporary gets a box around its elements, in the order of C.
  void allocate(const std::string &Name, const json::Value &Array) {
    Set Elements = elementsOf(Name);
    std::string Size =
                    "(int64_t)sizeof(" + storedType(text(Array, "type")) + ")",
                Origin = "0";
    for (int D = static_cast<int>(list(Array, "sizes").size());
         Elements && D-- > 0;) {
      std::string Least = extreme(Elements, D),
                  Stride = formatv("{0}_stride{1}", Name, D);
      OS << "  const int64_t " << Stride << " = " << Size << ";\n";
      Origin += formatv(" + {0} * {1}", Least, Stride);
      Size = formatv("{0} * max({1} - {2} + 1, 1)", Stride,
                     extreme(Elements, D, isl_set_dim_max), Least);
    }
    OS << formatv("  char *const {0}_own = calloc({1}, 1), *const {0} = "
                  "{0}_own - ({2});\n",
                  Name, Size, Origin);
    Cleanup += "  free(" + Name + "_own);\n";
  }

  void declareArray(const json::Value &Array, unsigned Place) {
    std::string Name = text(Array, "name");
    Arrays[Name] = &Array;
    if (text(Array, "kind") == "temporary")
      return allocate(Name, Array);
    OS << formatv("  char *const {0} = arrays_[{1}];\n", Name, Place);
    for (size_t D = 0; D < list(Array, "strides").size(); ++D)
      OS << formatv("  const int64_t {0}_stride{1} = strides_[{2}];\n", Name, D,
                    Strides++);
  }

  std::string address(const json::Value &Access) const {
    Map Relation = map(Access, "relation");
    std::string Name = isl_map_get_tuple_name(Relation.get(), isl_dim_out),
                Address = Name;
    Set Element = withCounters(Relation);
    const json::Value &Array = *Arrays.at(Name);
    for (int D = 0; D < keep(isl_set_dim, Element, isl_dim_set); ++D) {
      Address +=
          formatv(" + {0} * {1}_stride{2}", extreme(Element, D), Name, D);
      if (D == 0 && text(Array, "kind") == "rows")
        Address = formatv("*(char **)({0} + {1})", Address,
                          number(Array, "table_offset"));
    }
    return Address;
  }

  std::string value(const json::Value &S, const json::Value &Op,
                    ArrayRef<Operand> Operands) const {
    std::string Kind = text(Op, "op"), Stored = storedType(text(Op, "type"));
    if (Kind == "input")
      return formatv("*({0} const *)inputs_[{1}]", Stored, number(Op, "input"));
    if (Kind == "test") {
      Set Holds = take(
          isl_set_params,
          withCounters(take(
              isl_map_from_domain,
              Set(isl_set_read_from_str(Ctx, text(Op, "condition").c_str())))));
      return inC(isl_ast_build_expr_from_set, Holds,
                 keep(isl_set_get_space, Holds));
    }
    if (Kind == "index") {
      std::string Sum = Operands.empty() ? "0" : Operands[0].Name;
      for (const json::Value &Term : list(Op, "terms"))
        Sum += formatv(" + (uint64_t)({0}) * {1}", text(Term, "scale"),
                       extreme(withCounters(map(Term, "value")), 0));
      return Sum;
    }
    if (!has(Op, "access"))
      return computation(Op, Operands);
    const json::Value &Access = list(S, "accesses")[number(Op, "access")];
    std::string Element = formatv("*({0} *)({1})", Stored,
                                  has(Access, "indirect") ? Operands.back().Name
                                                          : address(Access));
    return Kind == "load" ? Element
                          : "(" + Element + " = " + Operands[0].Name + ")";
  }

  /// isl's loops call each statement by its name.
  void defineStatement(const json::Value &S) {
    std::vector<std::string> Counters;
    std::string Body;
    for (size_t D = 0; D < list(S, "loops").size(); ++D) {
      Counters.push_back("at" + utostr(D) + "_");
      Body += formatv("    const int64_t i{0} = {1}; \\\n", D, Counters.back());
    }
    std::vector<Operand> Values;
    for (const json::Value &Op : list(S, "operations")) {
      std::vector<Operand> Operands;
      if (has(Op, "operands"))
        for (const json::Value &Place : list(Op, "operands"))
          Operands.push_back(Values.at(Place.getAsInteger().value_or(-1)));
      Operand Own{"v" + utostr(Values.size()) + "_", text(Op, "type")};
      std::string Expression = narrowed(Own.Type, value(S, Op, Operands));
      if (has(Op, "if"))
        Expression = formatv("{0} ? ({1}) : 0",
                             Values.at(number(Op, "if")).Name, Expression);
      Body += formatv("    {0} const {1} = {2}; \\\n", valueType(Own.Type),
                      Own.Name, Expression);
      Values.push_back(Own);
    }
    OS << "#define " << text(S, "name") << "(" << join(Counters, ", ")
       << ") do { \\\n"
       << Body << "  } while (0)\n";
  }

  isl_ctx *Ctx;
  const json::Value &File;
  Set Context;
  raw_ostream &OS = outs();
  std::map<std::string, const json::Value *> Arrays;
  unsigned Strides = 0;
  std::string Cleanup;
};

} // namespace

int main(int Count, char **Arguments) {
  if (Count != 3)
    fail("usage: jscop_to_c FILE.jscop NAME");
  auto Contents = MemoryBuffer::getFile(Arguments[1]);
  if (!Contents)
    fail(Twine(Arguments[1]) + ": " + Contents.getError().message());
  Expected<json::Value> File = json::parse((*Contents)->getBuffer());
  if (!File)
    fail(Twine(Arguments[1]) + ": " + toString(File.takeError()));
  isl_ctx *Ctx = isl_ctx_alloc();
  isl_options_set_ast_iterator_type(Ctx, "int64_t");
  Writer(Ctx, *File).run(Arguments[2]);
  isl_ctx_free(Ctx);
}
