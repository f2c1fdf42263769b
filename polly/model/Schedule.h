//===- Schedule.h - An order for the statement instances --------*- C++ -*-===//

#ifndef POLLY_MODEL_SCHEDULE_H
#define POLLY_MODEL_SCHEDULE_H

#include "polly/model/Scop.h"
#include <map>

namespace polly {

/// A statement `C[m, n] = f(C[m, n], a(m, k), b(k, n))`, where each of m, n and
/// k stands for one or more loops, and the blocks in which it runs.
struct Contraction {
  /// Dimensions of the statement, outermost first. Vectors run along the last
  /// column dimension. The reduction dimensions keep their order.
  std::vector<unsigned> Rows, Columns, Reduction;
  /// The operations that load and store C, which may have several parts, as a
  /// complex number does.
  std::vector<unsigned> Accumulators, Stores;
  /// The operations a and b, whose values are packed. A boolean of the rows
  /// comes last.
  std::vector<unsigned> RowOperands, ColumnOperands;

  /// The register tile has TileRows by TileVectors vectors of Lanes elements.
  unsigned Lanes = 1, TileRows = 1, TileVectors = 1;
  /// A cache block has this many tiles each way, and reduction steps.
  int64_t BlockRowTiles = 1, BlockColumnTiles = 1, BlockDepth = 1;

  /// How many steps of a sum of narrow products it takes at a time.
  unsigned JoinedSteps = 1;

  unsigned tileColumns() const { return Lanes * TileVectors; }
};

/// Rows of a recurrence in the lanes of a vector, each Skew columns behind the
/// one before. What they pass to each other stays in registers.
struct Wavefront {
  /// The operation that stores, and how far it is from the one that asks.
  struct Link {
    unsigned Store;
    int64_t Rows, Steps;
  };
  static constexpr int64_t Skew = 2;

  unsigned Lanes = 1;
  /// The whole body of the inner loop. There are several, with the same
  /// operations, if rows take turns with their arrays.
  std::vector<Statement> Cases;
  /// For each case, that of the next row.
  std::vector<size_t> NextCases;
  /// By load: where its value comes from, if the loops themselves store that.
  std::map<unsigned, Link> Sources;
  /// By store: the next one to its element, if there is one.
  std::map<unsigned, Link> Overwrites;
  /// Of the rows that may run in lanes, and of their columns.
  isl::PwAff FirstRow, LastRow, FirstColumn, LastColumn;
  /// The parameters and outer counters for which there are such rows.
  isl::Set Whenever;
};

/// The longest rows that are joined.
constexpr int64_t MostJoinedColumns = 48;

struct ScheduleNode {
  enum class Kind : uint8_t {
    /// The children, one after another.
    Sequence,
    /// The child, for rising values of Variable, each time with the instances
    /// whose Position is at least Variable and below Variable + Step.
    Loop,
    /// The instances of the statement that the loops around it leave: one, or
    /// with Blocks, all those of a contraction.
    Instance,
  };
  Kind K = Kind::Sequence;
  std::vector<ScheduleNode> Children;
  /// Of a sequence whose children are for different values of a size: its name.
  std::string VersionedOn;

  std::string Name;
  unsigned Variable = NoIndex;
  /// By statement.
  std::map<unsigned, isl::PwAff> Position;
  int64_t Step = 1;
  /// The loop takes Lanes * Copies iterations at a time. Each statement runs
  /// for all of them before the next does: as Copies vectors of Lanes.
  unsigned Lanes = 1, Copies = 1;
  /// Whether the vectors of the loop inside run on from one iteration to the
  /// next.
  bool JoinsRows = false;
  /// Whether threads share the iterations.
  bool IsParallel = false;
  /// Whether the positions of the statements may lie any distance apart. Only
  /// for a loop that takes one iteration at a time.
  bool MayHaveGaps = false;
  /// For a loop over the steps of a wavefront, right inside that over its
  /// strips.
  std::shared_ptr<const Wavefront> Wave;

  unsigned Statement = NoIndex;
  /// The statement's instances that belong to this leaf. It may depend on the
  /// variables of the loops around it whose Step is above one.
  isl::Set Instances;
  std::optional<Contraction> Blocks;

  /// If set, a call of this function does the work of the whole subtree.
  std::string Callee;

  bool isLeaf() const { return K == Kind::Instance; }
  unsigned width() const { return Lanes * Copies; }
  const ScheduleNode &body() const { return Children.front(); }

  static ScheduleNode sequence(std::vector<ScheduleNode> Children);
  static ScheduleNode instance(unsigned Statement, isl::Set Instances);
  static ScheduleNode loop(std::string Name, unsigned Variable,
                           std::map<unsigned, isl::PwAff> Position,
                           int64_t Step, ScheduleNode Body);
};

/// The memory element that a temporary's element is finally stored to, and
/// that can hold it until then.
struct Destination {
  unsigned Array = NoIndex;
  /// Functions of the temporary's subscripts.
  std::vector<isl::PwAff> Subscripts;
  unsigned Alignment = 1;
};

struct Plan {
  ScheduleNode Root;
  /// One more than the highest variable, parameters included.
  unsigned VariableCount = 0;
  /// By temporary.
  std::map<unsigned, Destination> Destinations;
  /// Each run of isl's scheduler, for the user to read.
  std::vector<std::string> SchedulerRuns;
  /// Whether the options ask for it, whatever it gains.
  bool IsForced = false;
  /// The trips that it was chosen for, by loop of the source.
  std::map<unsigned, double> Trips = {};
  /// Whether its parallel loops, which may then be nested, are for a GPU.
  bool IsForDevice = false;
  /// Whether the machine's gathers beat a load for each lane.
  bool HasGathers = false;
  /// Whether LLVM would use them although they do not.
  bool HasSlowGathers = false;
  /// As in Target.
  bool HasMasks = false;
  /// The search's quick estimate.
  double Cycles = 0;
  /// If not, it can only gain where LLVM spoils the original with gathers.
  bool IsPromising = true;
};

/// The instances of \p Statement in the current iteration of \p Loop.
isl::Set currentIteration(const ScheduleNode &Loop, unsigned Statement);

void forEachLeaf(const ScheduleNode &Node,
                 llvm::function_ref<void(const ScheduleNode &)> Visit);

/// By statement.
using InstanceSets = std::map<unsigned, isl::Set>;

/// The instances that the leaves under \p Node run, in any iteration of it and
/// of the loops under it.
InstanceSets instancesUnder(const ScheduleNode &Node);

/// The order of the source. Numbers its variables from \p NextVariable on.
ScheduleNode sourceOrder(const Scop &S, unsigned &NextVariable);

/// The same order, as a map from each statement's instances to their times.
std::vector<isl::Map> sourceTimes(const Scop &S);

/// The loops, a line each. \p Lines gets the node of each line.
std::string describe(const Scop &S, const ScheduleNode &Node,
                     std::vector<const ScheduleNode *> *Lines = nullptr);

/// The transformations that lead from the source to \p Root.
std::vector<std::string> summarize(const Scop &S, const ScheduleNode &Root);

} // namespace polly

#endif
