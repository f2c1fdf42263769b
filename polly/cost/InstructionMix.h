//===- InstructionMix.h - What a piece of code asks of a core ---*- C++ -*-===//

#ifndef POLLY_COST_INSTRUCTIONMIX_H
#define POLLY_COST_INSTRUCTIONMIX_H

#include "polly/machine/Target.h"
#include "polly/model/MathFunctions.h"
#include <string>
#include <vector>

namespace polly {

/// Counts of machine instructions.
struct InstructionMix {
  double Loads = 0, Stores = 0;
  /// On the vector units, and those of them that need a multiplier.
  double Arithmetic = 0, Multiplies = 0;
  /// On scalar integers, and branches.
  double Other = 0;
  /// The cycles of divisions and calls, which overlap with no other of them.
  double SlowCycles = 0;

  double count() const { return Loads + Stores + Arithmetic + Other; }
  void add(const InstructionMix &More, double Times);
  /// The time to issue them, if none waits for another.
  double cycles(const Family &Core) const;
};

/// The type of a value, as far as it decides costs.
struct ValueShape {
  unsigned Lanes = 1, ElementBytes = 8;
  bool IsFloat = false;

  /// How many registers it takes.
  double parts(const Target &Machine) const;
};

/// Of an operation whose result has \p Shape.
InstructionMix mixOf(Opcode Code, ValueShape Shape, const Target &Machine,
                     MathCall Math = {});
double latencyOf(Opcode Code, const Family &Core);
/// Of a load or a store of adjacent elements.
double accessesFor(ValueShape Shape, bool IsAligned, const Target &Machine);

/// The slow work that a branch on data is taken to run mostly. All else it is
/// taken to skip.
struct Hopes {
  bool Divisions = false, MathCalls = false;
};

/// One of the loops that LLVM makes of a loop: in wide vectors, in narrow ones,
/// or in scalars.
struct CompiledLoop {
  /// Of the source's loop, for each trip of this one.
  int64_t Iterations = 1;
  /// Its trips, if they are the same on each entry; or 0.
  int64_t FixedTrips = 0;
  /// Without the loops inside it.
  InstructionMix Body = {};
  /// The cycles from one trip to the next that a recurrence enforces.
  double Recurrence = 0;
  double StartCycles = 0;
  /// Whether it runs only if the strides that are variables are one element.
  bool NeedsUnitStrides = false;
  /// Of the loops in Body, which are part of a statement.
  unsigned OwnLoopDepth = 0;
  /// The cycles that branches on data lose in each iteration.
  double Mispredictions = 0;
  /// The part of Body's slow cycles that is there only if those are long.
  double DoubtfulCycles = 0;
  /// What it calls on vectors, with their lanes.
  std::vector<std::pair<std::string, unsigned>> VectorCalls = {};
};

} // namespace polly

#endif
