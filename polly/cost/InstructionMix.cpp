#include "polly/cost/InstructionMix.h"

#include "polly/machine/Calibration.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace polly {

void InstructionMix::add(const InstructionMix &More, double Times) {
  using Mix = InstructionMix;
  for (double Mix::*Count : {&Mix::Loads, &Mix::Stores, &Mix::Arithmetic,
                             &Mix::Multiplies, &Mix::Other, &Mix::SlowCycles})
    this->*Count += Times * More.*Count;
}

double InstructionMix::cycles(const Family &Core) const {
  double Issue = std::max(
      {Loads / Core.LoadPorts, Stores / Core.StorePorts,
       Multiplies / MultiplyPorts,
       Arithmetic /
           (MultiplyPorts + SparePortUse * (Core.VectorPorts - MultiplyPorts)),
       count() / (IssueUse * Core.IssueWidth)});
  return std::max(Issue, SlowCycles) +
         WaitingShows * std::min(Issue, SlowCycles);
}

double ValueShape::parts(const Target &Machine) const {
  return std::ceil(static_cast<double>(Lanes * ElementBytes) /
                   Machine.widestBytes());
}

static bool multiplies(Opcode Code) {
  return infoOf(Code).Cost == CostClass::Multiply ||
         is_contained({Opcode::FMul, Opcode::fmuladd, Opcode::fma}, Code);
}

InstructionMix mixOf(Opcode Code, ValueShape Shape, const Target &Machine,
                     MathCall Math) {
  if (Math.Lanes == MathLanes::Own && !Machine.RunsOwnMath)
    Math.Lanes = MathLanes::Scalar;
  const OperationInfo &Info = infoOf(Code);
  InstructionMix Mix;
  if (Info.Cost == CostClass::Free)
    return Mix;
  double Parts = Shape.parts(Machine);
  if (Info.Cost == CostClass::FloatDivide)
    Mix.SlowCycles = Parts * Machine.Core.DivideInterval *
                     (Shape.ElementBytes < 8 ? NarrowDivideShare : 1);
  else if (Info.Cost == CostClass::IntegerDivide)
    Mix.SlowCycles = Shape.Lanes * IntegerDivideCycles;
  else if (Info.Cost == CostClass::Call)
    Mix.SlowCycles =
        Math.cycles(Shape.Lanes, Shape.ElementBytes, Machine.widestBytes());
  if (is_contained({VectorForm::Saturating, VectorForm::Rounding},
                   Info.Vector) ||
      Code == Opcode::DivideByConstant)
    Parts *= SaturationInstructions;
  bool IsOnVectorUnit =
      Shape.Lanes > 1 || Shape.IsFloat || Code == Opcode::FCmp;
  (IsOnVectorUnit ? Mix.Arithmetic : Mix.Other) = Parts;
  Mix.Multiplies = IsOnVectorUnit && multiplies(Code) ? Parts : 0;
  return Mix;
}

double latencyOf(Opcode Code, const Family &Core) {
  if (Code == Opcode::Select)
    return 1;
  const double Cycles[] = {0,
                           1,
                           IntegerMultiplyLatency,
                           multiplies(Code) ? Core.MultiplyAddLatency
                                            : Core.AddLatency,
                           Core.DivideLatency,
                           IntegerDivideLatency,
                           CallLatency};
  return Cycles[static_cast<unsigned>(infoOf(Code).Cost)];
}

double accessesFor(ValueShape Shape, bool IsAligned, const Target &Machine) {
  // One that crosses a line counts twice, and half of all rows are aligned.
  double Crossings =
      static_cast<double>((Shape.Lanes - 1) * Shape.ElementBytes) /
      Machine.CacheLineBytes;
  return Shape.parts(Machine) + (IsAligned ? 0 : Crossings / 2);
}

} // namespace polly
