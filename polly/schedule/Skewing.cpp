#include "polly/schedule/Skewing.h"

#include "polly/schedule/Search.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// For each loop of a band, the position of each statement in it.
using Band = std::vector<std::map<unsigned, PwAff>>;

static std::string nameOf(unsigned Piece) {
  return "S" + std::to_string(Piece);
}

/// The outermost permutable band that isl's scheduler finds for the loops of
/// \p Task that are still free.
static Band findPermutableBand(const Scop &S, const Problem &Task) {
  Space NoParameters(isl_space_params_alloc(S.Ctx, 0));
  UnionSet Domain = take(isl_union_set_empty, NoParameters);
  UnionMap Validity = take(isl_union_map_empty, NoParameters);
  // Only distances matter here, and isl is much quicker without the bounds.
  for (const auto &[I, Part] : enumerate(Task.Pieces)) {
    Set Instances = take(
        isl_set_from_basic_set,
        take(isl_set_affine_hull, take(isl_set_remove_divs, Part.Instances)));
    Instances =
        take(isl_set_project_out, Instances, isl_dim_set, 0, Task.Depth);
    Instances =
        Set(isl_set_set_tuple_name(Instances.release(), nameOf(I).c_str()));
    Domain = take(isl_union_set_add_set, Domain, Instances);
  }
  for (const Dependence &D : Task.Dependences) {
    Map Pairs =
        take(isl_map_from_basic_map,
             take(isl_map_affine_hull, take(isl_map_remove_divs, D.Conflicts)));
    Dependence Unbounded = D;
    Unbounded.Conflicts = Pairs;
    Pairs = Unbounded.pairs();
    for (auto [Side, I] :
         {std::pair(isl_dim_in, D.Source), std::pair(isl_dim_out, D.Target)}) {
      Pairs = take(isl_map_project_out, Pairs, Side, 0, Task.Depth);
      Pairs =
          Map(isl_map_set_tuple_name(Pairs.release(), Side, nameOf(I).c_str()));
    }
    Validity = take(isl_union_map_add_map, Validity, Pairs);
  }
  isl_options_set_schedule_max_coefficient(S.Ctx, 8);
  isl_options_set_schedule_max_constant_term(S.Ctx, 32);
  isl_options_set_schedule_whole_component(S.Ctx, 1);
  isl_options_set_schedule_treat_coalescing(S.Ctx, 0);
  Tree Scheduled =
      take(isl_schedule_constraints_compute_schedule,
           take(isl_schedule_constraints_set_validity,
                take(isl_schedule_constraints_on_domain, Domain), Validity));
  // The bounds that were left out may have been what made a schedule possible.
  if (!Scheduled && isl_ctx_last_error(S.Ctx) == isl_error_unknown)
    isl_ctx_reset_error(S.Ctx);
  TreeNode Top = take(isl_schedule_node_first_child,
                      keep(isl_schedule_get_root, Scheduled));
  if (!Top || keep(isl_schedule_node_get_type, Top) != isl_schedule_node_band ||
      keep(isl_schedule_node_band_get_permutable, Top) != isl_bool_true)
    return {};

  MultiUnionPwAff Rows = keep(isl_schedule_node_band_get_partial_schedule, Top);
  Band Found(std::max(0, keep(isl_schedule_node_band_n_member, Top)));
  for (auto [Member, Positions] : enumerate(Found)) {
    UnionPwAff Row = keep(isl_multi_union_pw_aff_get_at, Rows, Member);
    for (const auto &[I, Part] : enumerate(Task.Pieces)) {
      Space Own(isl_space_set_alloc(
          S.Ctx, 0, dimensionCount(Part.Instances) - Task.Depth));
      Own = Space(isl_space_set_tuple_name(Own.release(), isl_dim_set,
                                           nameOf(I).c_str()));
      Own = take(isl_space_add_dims, take(isl_space_from_domain, Own),
                 isl_dim_out, 1);
      std::vector<std::pair<Set, Aff>> Pieces = piecesOf(
          PwAff(isl_union_pw_aff_extract_pw_aff(Row.get(), Own.release())));
      if (Pieces.size() != 1)
        return {};
      PwAff Position =
          take(isl_pw_aff_reset_tuple_id,
               take(isl_pw_aff_from_aff, Pieces[0].second), isl_dim_in);
      Positions[Part.Statement] =
          take(isl_pw_aff_insert_dims, Position, isl_dim_in, 0, Task.Depth);
    }
  }
  return Found;
}

static bool changesWithTime(unsigned Array, const Problem &Task) {
  return any_of(Task.Dependences, [&](const Dependence &D) {
    return D.Array == Array && D.Level == Task.Depth;
  });
}

/// Whether all accesses of the statement to written arrays are at fixed offsets
/// along the same loops, none of which is the time loop.
static bool isStencil(const PieceProfile &Profile, const Problem &Task) {
  unsigned Depth = Profile.Trips.size();
  for (const AccessProfile &A : Profile.Interior->Accesses) {
    if (!changesWithTime(A.Array, Task) || A.Bytes == 0)
      continue;
    if (A.Strides[Task.Depth] != 0)
      return false;
    for (unsigned D = Task.Depth + 2; D < Depth; ++D)
      if (std::fabs(A.Strides[D]) > std::fabs(A.Strides[D - 1]) &&
          A.Strides[D - 1] != 0)
        return false;
  }
  return true;
}

/// Whether the statement reads, from an array that changes with time, another
/// place than it writes.
static bool readsNeighbours(const PieceProfile &Profile, const Problem &Task) {
  const Statement &Stmt = *Profile.Interior->Source;
  auto Store =
      find_if(Stmt.Accesses, [](const Access &A) { return A.IsWrite; });
  return Store != Stmt.Accesses.end() &&
         any_of(Stmt.Accesses, [&](const Access &A) {
           return !A.IsWrite && changesWithTime(A.Array, Task) &&
                  !std::equal(A.Subscripts.rbegin(), A.Subscripts.rend(),
                              Store->Subscripts.rbegin(),
                              Store->Subscripts.rend(), plainlyEqual);
         });
}

/// Whether a loop inside the time loop has a recurrence, which bounds the speed
/// more than memory does.
static bool sweepsInPlace(const Problem &Task) {
  return any_of(Task.Dependences, [&](const Dependence &D) {
    return D.IsFlow && D.Level > Task.Depth && D.Level + 1 == D.Signs.size() &&
           Task.Profiles[D.Target].Trips[D.Level] > 32;
  });
}

/// The extents of a tile that fills half of the second cache, outermost first.
/// Rows stay long, since short ones waste the prefetcher and the vectors.
static SmallVector<unsigned, 4>
spaceTile(unsigned Dimensions, double BytesPerPoint, const Target &Machine) {
  if (Dimensions == 1)
    return {bit_floor(static_cast<unsigned>(std::max(
        16.0, static_cast<double>(Machine.Level1Bytes) / 2 / BytesPerPoint)))};
  unsigned Row = Dimensions == 2 ? 512 : 256;
  double Rows =
      static_cast<double>(Machine.Level2Bytes) / 2 / BytesPerPoint / Row;
  SmallVector<unsigned, 4> Sizes(
      Dimensions - 1, static_cast<unsigned>(std::max(
                          4.0, std::pow(Rows, 1.0 / (Dimensions - 1)))));
  Sizes.push_back(Row);
  return Sizes;
}

static PwAff tileNumber(const PwAff &Position, unsigned Size) {
  return take(isl_pw_aff_floor,
              take(isl_pw_aff_div, Position,
                   constantOn(take(isl_pw_aff_domain, Position), Size)));
}

std::optional<Proposal> tileTime(Planning &P, const Problem &Task) {
  constexpr unsigned MaxPieces = 12, TimeSteps = 32;
  const PieceProfile &Main =
      *max_element(Task.Profiles, [](const auto &A, const auto &B) {
        return A.Trips.size() < B.Trips.size();
      });
  unsigned Time = Task.Depth;
  if (Task.StripDepth > 0 || Task.Pieces.size() > MaxPieces ||
      Main.Trips.size() < Time + 2 || Main.Trips[Time] < 4 ||
      sweepsInPlace(Task) ||
      !all_of(
          Task.Profiles,
          [&](const PieceProfile &Profile) {
            return commonDepth(Profile.statement(), Main.statement()) > Time &&
                   isStencil(Profile, Task);
          }))
    return std::nullopt;

  std::map<unsigned, double> Bytes;
  double Points = 0;
  bool HasNeighbours = false;
  for (const PieceProfile &Profile : Task.Profiles) {
    for (const AccessProfile &A : Profile.Interior->Accesses) {
      double Touched = A.Bytes;
      for (unsigned D = Time + 1; D < A.Strides.size(); ++D)
        Touched *= A.Strides[D] != 0 ? Profile.Trips[D] : 1;
      Bytes[A.Array] = std::max(Bytes[A.Array], Touched);
      Points = std::max(Points, A.IsWrite ? Touched / A.Bytes : 0);
    }
    HasNeighbours |= readsNeighbours(Profile, Task);
  }
  double Footprint = 0;
  for (auto [Array, Touched] : Bytes)
    Footprint += Touched;
  bool IsLarge = Footprint > static_cast<double>(P.Machine.Level2Bytes) ||
                 Main.Bounded >> (Time + 1) == 0 || P.Opts.ProcessUnprofitable;
  Band Rows = IsLarge && HasNeighbours && Points > 1
                  ? findPermutableBand(P.S, Task)
                  : Band();
  unsigned MainStatement = Task.Pieces[&Main - Task.Profiles.data()].Statement;
  if (Rows.size() < 2 || dimensionsOf(Rows[0][MainStatement]) != only(Time))
    return std::nullopt;
  sort(Rows, [&](const auto &A, const auto &B) {
    return dimensionsOf(A.at(MainStatement)) <
           dimensionsOf(B.at(MainStatement));
  });

  SmallVector<unsigned, 4> Sizes =
      spaceTile(Rows.size() - 1, Footprint / Points, P.Machine);
  Sizes.insert(Sizes.begin(), TimeSteps);
  unsigned FirstVariable = P.NextVariable;
  P.NextVariable += Rows.size();
  Problem Inner = Task;
  ++Inner.StripDepth;
  Proposal Tiled = search(P, Inner);
  // The tiles on a diagonal of these two loops are independent.
  unsigned Diagonal = !P.Opts.Parallel ? NoIndex : Rows.size() > 2 ? 1 : 0;
  for (unsigned Member = Rows.size(); Member-- > 0;) {
    unsigned Dimension =
        Log2_32(dimensionsOf(Rows[Member][MainStatement]) | only(Time));
    std::string Name = P.S.Loops[Main.statement().Loops[Dimension]].Name +
                       (Member ? " skewed" : "");
    std::map<unsigned, PwAff> Position = Rows[Member];
    unsigned Size = P.tileSize(Member, Sizes[Member]);
    if (Diagonal != NoIndex && (Member == Diagonal || Member == Diagonal + 1)) {
      for (auto &[Statement, Own] : Position) {
        Own = tileNumber(Own, Size);
        if (Member == Diagonal)
          Own = Own + tileNumber(Rows[Member + 1][Statement],
                                 P.tileSize(Member + 1, Sizes[Member + 1]));
      }
      Tiled.Root = ScheduleNode::loop(
          Member == Diagonal ? "diagonal of tiles" : "tile of " + Name,
          FirstVariable + Member, Position, 1, std::move(Tiled.Root));
    } else if (Size > 1) {
      Tiled.Root = ScheduleNode::loop(Name, FirstVariable + Member, Position,
                                      Size, std::move(Tiled.Root));
    }
  }
  // The cache now serves what memory did.
  Tiled.Cycles /= 2;
  return Tiled;
}

std::optional<Proposal> skewIntoWavefront(Planning &P, const Problem &Task) {
  Band Rows = findPermutableBand(P.S, Task);
  // Without shifts, the statements of one point keep their order.
  auto IsUniform = [](const std::map<unsigned, PwAff> &Row) {
    return all_of(Row, [&](const auto &Entry) {
      return keep(isl_pw_aff_is_equal, Entry.second, Row.begin()->second) ==
             isl_bool_true;
    });
  };
  if (Rows.size() != 2 || !all_of(Rows, IsUniform))
    return std::nullopt;
  if (dimensionsOf(Rows[0].begin()->second) != only(Task.Depth))
    std::swap(Rows[0], Rows[1]);
  std::vector<ScheduleNode> Body;
  std::map<unsigned, PwAff> Diagonal;
  for (const Piece &Part : Task.Pieces) {
    Body.push_back(ScheduleNode::instance(Part.Statement, Part.Instances));
    Diagonal[Part.Statement] =
        Rows[0][Part.Statement] + Rows[1][Part.Statement];
  }
  const std::string &Name =
      P.S.Loops[Task.Profiles[0].statement().Loops[Task.Depth]].Name;
  unsigned First = P.NextVariable;
  P.NextVariable += 3;
  ScheduleNode Node = ScheduleNode::loop(
      Name, First + 2, Rows[0], 1, ScheduleNode::sequence(std::move(Body)));
  Node = ScheduleNode::loop("wavefront", First + 1, std::move(Diagonal), 1,
                            std::move(Node));
  return Proposal{
      ScheduleNode::loop(Name, First, Rows[0], WavefrontRows, std::move(Node)),
      0};
}

} // namespace polly
