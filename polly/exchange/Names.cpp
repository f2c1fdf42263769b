#include "polly/exchange/Names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// Whether isl reads \p Name as a keyword, or may print a dimension as that.
static bool isReserved(StringRef Name) {
  return is_contained({"exists", "and", "or", "implies", "not", "infty",
                       "infinity", "nan", "min", "max", "rat", "true", "false",
                       "ceild", "floord", "mod", "ceil", "floor"},
                      Name.lower()) ||
         (Name.size() > 1 && StringRef("ioec").contains(Name[0]) &&
          all_of(Name.drop_front(), isDigit));
}

static std::string asIdentifier(StringRef Text) {
  constexpr size_t Longest = 60;
  std::string Name;
  for (char C : Text.take_front(Longest).trim("(*)"))
    if (isAlnum(C) || C == '_' || !StringRef(Name).ends_with("_"))
      Name += isAlnum(C) ? C : '_';
  return Name.empty() || isDigit(Name[0]) || isReserved(Name) ? "p_" + Name
                                                              : Name;
}

void Namer::assign(const Value &V, const std::string &Name) {
  Taken.insert(ByValue[&V] = asIdentifier(Name));
}

std::string Namer::unique(const std::string &Wanted) {
  std::string Stem = asIdentifier(Wanted), Name = Stem;
  for (unsigned Suffix = 1; !Taken.insert(Name).second; ++Suffix)
    Name = Stem + "_" + utostr(Suffix);
  return Name;
}

ScopNames Namer::namesFor(const BoundScop &Modelled, Origin Original) {
  ScopNames Names;
  auto NameOf = [&](unsigned Input, const std::string &Wanted,
                    ArrayRef<std::string> Siblings, StringRef Prefix) {
    Value *V = Input == NoIndex ? nullptr : Modelled.IR.Inputs[Input];
    V = V && Original ? Original(V) : V;
    if (V && !ByValue.contains(V))
      ByValue[V] = unique(Wanted);
    // Within one model, two things are never the same.
    std::string Name = V ? Prefix.str() + ByValue[V] : "";
    return V && !is_contained(Siblings, Name) ? Name
                                              : Prefix.str() + unique(Wanted);
  };
  for (const Parameter &P : Modelled.Model.Parameters) {
    std::string Name;
    if (P.isSize() && P.K == Parameter::Kind::Derived) {
      std::string &Known = ByDefinition[Names.text(P.Definition)];
      Name = Known = Known.empty() || is_contained(Names.Parameters, Known)
                         ? unique("derived")
                         : Known;
    } else if (P.isSize()) {
      Name = NameOf(P.K == Parameter::Kind::Integer ? P.Input : NoIndex, P.Name,
                    Names.Parameters, "");
    }
    Names.Parameters.push_back(Name);
  }
  for (const Array &A : Modelled.Model.Arrays)
    Names.Arrays.push_back(NameOf(A.Base, A.Name, Names.Arrays, "MemRef_"));
  return Names;
}

std::string ScopNames::text(const Expr &E) const {
  return E.str([&](unsigned Variable) { return Parameters[Variable]; });
}

/// A space with the named parameters, in order.
static Space spaceOf(isl_ctx *Ctx, ArrayRef<std::string> Parameters) {
  Space All(isl_space_params_alloc(Ctx, 0));
  for (const std::string &Name : Parameters)
    if (!Name.empty())
      All = take(isl_space_add_param_id, All,
                 Id(isl_id_alloc(Ctx, Name.c_str(), nullptr)));
  return All;
}

Map ScopNames::forUser(const Map &M) const {
  if (!M)
    return {};
  isl_ctx *Ctx = isl_map_get_ctx(M.get());
  Map Renamed = M;
  for (int D = keep(isl_map_dim, M, isl_dim_param); D-- > 0;) {
    const std::string &Name =
        Parameters[variableOf(isl_map_get_dim_name(M.get(), isl_dim_param, D))];
    Renamed = Name.empty()
                  ? take(isl_map_project_out, Renamed, isl_dim_param, D, 1)
                  : take(isl_map_set_dim_id, Renamed, isl_dim_param, D,
                         Id(isl_id_alloc(Ctx, Name.c_str(), nullptr)));
  }
  return take(isl_map_align_params, Renamed, spaceOf(Ctx, Parameters));
}

static Map asMap(const Set &S) {
  bool IsParameters = keep(isl_set_is_params, S) == isl_bool_true;
  return take(isl_map_from_domain,
              IsParameters ? take(isl_set_from_params, S) : S);
}

/// Undoes asMap(Like).
static Set asSet(const Map &M, const Set &Like) {
  Set Domain = take(isl_map_domain, M);
  return keep(isl_set_is_params, Like) == isl_bool_true ? parametersOf(Domain)
                                                        : Domain;
}

Set ScopNames::forUser(const Set &S) const {
  return asSet(forUser(asMap(S)), S);
}

PwAff ScopNames::forUser(const PwAff &F) const {
  return keep(
      isl_pw_multi_aff_get_at,
      take(isl_pw_multi_aff_from_map, forUser(take(isl_map_from_pw_aff, F))),
      0);
}

Result<Map> ScopNames::fromUser(const Map &M) const {
  Map Used = take(isl_map_flatten, take(isl_map_drop_unused_params, M)),
      Renamed = Used;
  for (int D = 0; D < keep(isl_map_dim, Used, isl_dim_param); ++D) {
    const char *Given = isl_map_get_dim_name(Used.get(), isl_dim_param, D);
    std::string Name = Given ? Given : "?";
    auto Found = find(Parameters, Name);
    if (Found == Parameters.end())
      return Reason{ReasonKind::BadInput,
                    "uses '" + Name + "', which is no parameter of the region"};
    Renamed = take(
        isl_map_set_dim_id, Renamed, isl_dim_param, D,
        variableId(isl_map_get_ctx(Used.get()), Found - Parameters.begin()));
  }
  for (isl_dim_type Side : {isl_dim_in, isl_dim_out})
    Renamed = take(isl_map_reset_tuple_id, Renamed, Side);
  return Renamed;
}

Result<Set> ScopNames::fromUser(const Set &S) const {
  Result<Map> Renamed = fromUser(asMap(S));
  if (!Renamed)
    return Renamed.reason();
  return asSet(*Renamed, S);
}

} // namespace polly
