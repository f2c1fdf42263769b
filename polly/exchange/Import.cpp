#include "polly/exchange/JSCoP.h"

#include "polly/exchange/JsonText.h"
#include "polly/exchange/NewAccesses.h"
#include "polly/support/IslText.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

namespace {

constexpr size_t MaxNewArrays = 32;

/// Each member that returns false, or null, has set Failure.
class Importer {
public:
  Importer(Scop &S, ScopNames Names)
      : S(S), Original(S), Names(std::move(Names)),
        SourceTimes(sourceTimes(S)) {}

  Result<Directions> run(const json::Value &Document) {
    const json::Object *File = Document.getAsObject();
    Given.Times.resize(S.Statements.size());
    if (!(File
              ? readVersion(*File) && readContext(*File) && readArrays(*File) &&
                    readStatements(*File) && readCallee(*File, "", NoIndex)
              : fail("the file", "is no JSON object")))
      return Failure;
    if (!HasNewTimes)
      Given.Times.clear();
    return std::move(Given);
  }

private:
  bool fail(const Twine &Place, const Twine &Problem) {
    Failure.Message = (Place + " " + Problem).str();
    return false;
  }

  std::optional<StringRef> text(const json::Object &In,
                                const std::string &Place, StringRef Key) {
    std::optional<StringRef> Text = In.getString(Key);
    if (!Text)
      fail(Place + Key, In.get(Key) ? "is no string" : "is missing");
    return Text;
  }

  /// Calls \p Read with each object of the list \p Key, and the prefix for its
  /// keys.
  bool forEachObject(
      const json::Object &In, const std::string &Place, StringRef Key,
      function_ref<bool(const json::Object &, const std::string &, unsigned)>
          Read) {
    const json::Array *List = In.getArray(Key);
    if (!List)
      return fail(Place + Key, In.get(Key) ? "is no list" : "is missing");
    for (const auto &[Number, Item] : enumerate(*List)) {
      std::string Own = Place + Key.str() + "[" + utostr(Number) + "]";
      if (!(Item.getAsObject() ? Read(*Item.getAsObject(), Own + ".", Number)
                               : fail(Own, "is no object")))
        return false;
    }
    return true;
  }

  bool readVersion(const json::Object &File) {
    return !File.get("version") || File.getInteger("version") == JSCoPVersion ||
           fail("version", "is not " + Twine(JSCoPVersion) +
                               ", the one that this release reads");
  }

  bool readContext(const json::Object &File) {
    std::optional<StringRef> Text = text(File, "", "context");
    if (!Text)
      return false;
    Result<Set> Context = parseParameters(S.Ctx, *Text);
    if (Context)
      Context = Names.fromUser(*Context);
    if (!Context)
      return fail("context", Context.reason().Message);
    return narrowContext(S, *Context) ||
           fail("context", "contradicts what the model assumes");
  }

  bool readArrays(const json::Object &File) {
    return !File.get("arrays") ||
           forEachObject(
               File, "", "arrays",
               [&](const json::Object &Entry, const std::string &Place,
                   unsigned) {
                 std::optional<StringRef> Name = text(Entry, Place, "name");
                 if (!Name || is_contained(Names.Arrays, *Name))
                   return Name.has_value();
                 std::optional<StringRef> Type = text(Entry, Place, "type");
                 if (!Type)
                   return false;
                 auto Known = find_if(S.Types, [&](const ValueType &T) {
                   return T.Name == *Type;
                 });
                 if (Known == S.Types.end())
                   return fail(Place + "type",
                               "is no type that the region uses");
                 if (S.Arrays.size() == Original.Arrays.size() + MaxNewArrays)
                   return fail("arrays", "has more than " +
                                             Twine(MaxNewArrays) + " new ones");
                 Array &Added = S.Arrays.emplace_back();
                 Added.K = Array::Kind::Temporary;
                 Added.Name = Names.Arrays.emplace_back(*Name);
                 Added.Type = Known - S.Types.begin();
                 return true;
               });
  }

  bool readCallee(const json::Object &In, const std::string &Place,
                  unsigned Replaced) {
    if (!In.get("call"))
      return true;
    std::optional<StringRef> Callee = text(In, Place, "call");
    if (Callee && !Callee->empty())
      Given.Callees[Replaced] = *Callee;
    return Callee && (!Callee->empty() || fail(Place + "call", "is empty"));
  }

  /// A map from the instances of \p Stmt. \p Target gets the name of its range.
  Map readMap(const json::Object &In, const std::string &Place, StringRef Key,
              const Statement &Stmt, std::string *Target = nullptr) {
    std::optional<StringRef> Text = text(In, Place, Key);
    if (!Text)
      return {};
    Result<Map> Parsed = parseMap(S.Ctx, *Text);
    if (Parsed) {
      const char *From = isl_map_get_tuple_name(Parsed->get(), isl_dim_in),
                 *To = isl_map_get_tuple_name(Parsed->get(), isl_dim_out);
      if (Target && To)
        *Target = To;
      if (!From || From != nameOf(Stmt) ||
          keep(isl_map_dim, *Parsed, isl_dim_in) !=
              static_cast<int>(Stmt.Loops.size()))
        Parsed = Reason{ReasonKind::BadInput,
                        "does not start from " + nameOf(Stmt) + " with its " +
                            utostr(Stmt.Loops.size()) + " counters"};
      else
        Parsed = Names.fromUser(*Parsed);
    }
    if (!Parsed || !*Parsed) {
      fail(Place + Key,
           Parsed ? "takes too much work to read" : Parsed.reason().Message);
      return {};
    }
    return *Parsed;
  }

  bool agree(const Map &A, const Map &B, const Statement &Stmt) const {
    Set Instances = restrictParameters(Stmt.Domain, S.Context);
    return keep(isl_map_is_equal, take(isl_map_intersect_domain, A, Instances),
                take(isl_map_intersect_domain, B, Instances)) == isl_bool_true;
  }

  bool checkDomain(const json::Object &Entry, const std::string &Place,
                   const Statement &Stmt) {
    if (!Entry.get("domain"))
      return true;
    std::optional<StringRef> Text = text(Entry, Place, "domain");
    if (!Text)
      return false;
    Result<Set> Domain = parseSet(S.Ctx, *Text);
    if (Domain)
      Domain = Names.fromUser(*Domain);
    if (!Domain)
      return fail(Place + "domain", Domain.reason().Message);
    return keep(isl_set_is_equal, restrictParameters(*Domain, S.Context),
                restrictParameters(Stmt.Domain, S.Context)) == isl_bool_true ||
           fail(Place + "domain", "is not that of " + nameOf(Stmt) +
                                      ": a domain cannot be changed, so export "
                                      "the region again if its source has");
  }

  bool readAccesses(const json::Object &Entry, const std::string &Place,
                    unsigned Number) {
    const Statement &Stmt = Original.Statements[Number];
    const json::Array *List = Entry.getArray("accesses");
    if (List && List->size() != Stmt.Accesses.size())
      return fail(Place + "accesses",
                  "has " + Twine(List->size()) + " entries where " +
                      nameOf(Stmt) + " has " + Twine(Stmt.Accesses.size()));
    return forEachObject(
        Entry, Place, "accesses",
        [&](const json::Object &Item, const std::string &Own,
            unsigned Position) {
          const Access &A = Stmt.Accesses[Position];
          StringRef Kind = A.IsWrite ? "write" : "read";
          if (Item.get("kind") && Item.getString("kind") != Kind)
            return fail(Own + "kind", "is not '" + Kind + "'");
          std::string Target;
          Map Relation = readMap(Item, Own, "relation", Stmt, &Target);
          if (!Relation)
            return false;
          unsigned Array = find(Names.Arrays, Target) - Names.Arrays.begin();
          if (Array == Names.Arrays.size())
            return fail(Own + "relation",
                        "leads to '" + Target +
                            "', which is not in the list of arrays");
          if (Array == A.Array &&
              agree(Relation, accessRelation(S, A, Stmt.Domain), Stmt))
            return true;
          Given.HasNewAccesses = true;
          std::string Problem =
              redirectAccess(S, Original, Number, Position, Array, Relation);
          return Problem.empty() || fail(Own + "relation", Problem);
        });
  }

  bool readStatement(const json::Object &Entry, const std::string &Place) {
    if (Entry.get("never_runs"))
      return true;
    std::optional<StringRef> Name = text(Entry, Place, "name");
    if (!Name)
      return false;
    unsigned Number =
        find_if(S.Statements,
                [&](const Statement &Stmt) { return nameOf(Stmt) == *Name; }) -
        S.Statements.begin();
    if (Number == S.Statements.size())
      return fail(Place + "name", "is no statement of the region");
    if (Given.Times[Number])
      return fail(Place + "name", "comes twice");
    const Statement &Stmt = Original.Statements[Number];
    Map &Time = Given.Times[Number] = readMap(Entry, Place, "schedule", Stmt);
    HasNewTimes |= Time && !agree(Time, SourceTimes[Number], Stmt);
    return Time && checkDomain(Entry, Place, Stmt) &&
           readAccesses(Entry, Place, Number) &&
           readCallee(Entry, Place, Number);
  }

  bool readStatements(const json::Object &File) {
    if (!forEachObject(File, "", "statements",
                       [&](const json::Object &Entry, const std::string &Place,
                           unsigned) { return readStatement(Entry, Place); }))
      return false;
    for (const auto &[Stmt, Time] : zip(S.Statements, Given.Times))
      if (!Time)
        return fail("statements", "lacks " + nameOf(Stmt));
    return true;
  }

  Scop &S;
  const Scop Original;
  ScopNames Names;
  std::vector<Map> SourceTimes;
  Directions Given;
  bool HasNewTimes = false;
  Reason Failure{ReasonKind::BadInput, ""};
};

} // namespace

Result<Directions> importJSCoP(StringRef Contents, Scop &S, ScopNames Names) {
  Result<json::Value> Document = parseJSON(Contents);
  if (!Document)
    return Document.reason();
  Result<Directions> Given = Importer(S, std::move(Names)).run(*Document);
  if (isl_ctx_last_error(S.Ctx) == isl_error_quota || (Given && failed(S.Ctx)))
    return whyFailed(S.Ctx, "reading the file",
                     "-polly-dependences-computeout");
  return Given;
}

} // namespace polly
