// Replaces the statement of a matrix product by a call of cblas_dgemm, and runs
// the program. BLAS adds in its own order, so the last bits may change.
// Usage: replace_product program.ll FUNCTION

#include "examples/Program.h"
#include "polly/ScopInfo.h"
#include "polly/jit/Jit.h"
#include "llvm/ADT/StringExtras.h"
#include <cblas.h>
#include <climits>

using namespace polly;
using namespace polly::isl;

namespace {

/// Places in the lists that the callee gets.
struct Matrix {
  unsigned Array = 0, RowStride = 0;
};
struct Product {
  unsigned Statement = 0;
  Matrix A, B, C;
  /// The parameters that bound i, j and k.
  unsigned Sizes[3] = {};
};

Product Chosen;
unsigned Calls = 0;

/// The row-major matrix of doubles that \p Op accesses at \p Subscripts.
std::optional<Matrix> matrixAt(const ScopModel &M, const ScopStatement &S,
                               const ScopOperation &Op,
                               const std::string &Subscripts) {
  if (!Op.Access || Op.Predicate)
    return std::nullopt;
  const ScopAccess &Access = S.Accesses[*Op.Access];
  const ScopArray &Array = M.Arrays[Access.Array];
  std::string Text =
      "{ " + S.Name + "[i, j, k] -> " + Array.Name + Subscripts + " }";
  Map Wanted(
      isl_map_read_from_str(isl_set_get_ctx(S.Domain.get()), Text.c_str()));
  if (Array.K != ScopArray::Kind::Memory || Op.Type != "double" ||
      keep(isl_map_is_equal, Access.Relation, Wanted) != isl_bool_true ||
      Array.Strides.back() != "8" || Array.Sizes.back() == "*")
    return std::nullopt;
  Matrix Found{Access.Array, 0};
  for (const ScopArray &Earlier :
       llvm::ArrayRef(M.Arrays).take_front(Access.Array))
    Found.RowStride += Earlier.Strides.size();
  return Found;
}

/// Whether the domain is a box from 0 up to three parameters.
bool findSizes(const ScopModel &M, const ScopStatement &S, Product &Found) {
  size_t Count = M.Parameters.size();
  for (size_t Choice = 0; Choice < Count * Count * Count; ++Choice) {
    std::string Names, Bounds;
    for (const ScopParameter &P : M.Parameters)
      Names += (Names.empty() ? "" : ", ") + P.Name;
    for (size_t D = 0, Rest = Choice; D < 3; ++D, Rest /= Count) {
      Found.Sizes[D] = Rest % Count;
      Bounds += (D ? ", 0:" : "0:") + M.Parameters[Rest % Count].Name + " - 1";
    }
    Set Box(isl_set_read_from_str(
        isl_set_get_ctx(S.Domain.get()),
        llvm::join_items("", "[", Names, "] -> { ", S.Name, "[", Bounds, "] }")
            .c_str()));
    if (keep(isl_set_is_equal, take(isl_set_intersect_params, Box, M.Context),
             take(isl_set_intersect_params, S.Domain, M.Context)) ==
        isl_bool_true)
      return true;
  }
  return false;
}

/// Follows the operation graph of `C[i][j] += A[i][k] * B[k][j]`.
std::optional<Product> matchProduct(const ScopModel &M, unsigned Place) {
  const ScopStatement &S = M.Statements[Place];
  const ScopOperation &Store = S.Operations.back();
  if (S.Dimensions.size() != 3 || S.Accesses.size() != 4 ||
      Store.Opcode != "store")
    return std::nullopt;
  const ScopOperation &Update = S.Operations[Store.Operands[0]];
  if (Update.Detail != "llvm.fmuladd.f64")
    return std::nullopt;
  auto Operand = [&](unsigned Number, const char *Subscripts) {
    return matrixAt(M, S, S.Operations[Update.Operands[Number]], Subscripts);
  };
  std::optional<Matrix> A = Operand(0, "[i, k]"), B = Operand(1, "[k, j]"),
                        Old = Operand(2, "[i, j]"),
                        C = matrixAt(M, S, Store, "[i, j]");
  if (!A || !B || !Old || !C || Old->Array != C->Array ||
      A->Array == C->Array || B->Array == C->Array)
    return std::nullopt;
  Product Found{Place, *A, *B, *C};
  return findSizes(M, S, Found) ? std::optional(Found) : std::nullopt;
}

} // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated code calls it.
extern "C" void multiplyByBLAS(const int64_t *Parameters, void *const *Arrays,
                               const int64_t *Strides, const void *const *) {
  auto Narrow = [](int64_t Size) {
    if (Size > INT_MAX)
      examples::fail("a size is too large for BLAS");
    return static_cast<int>(Size);
  };
  auto Size = [&](unsigned D) { return Narrow(Parameters[Chosen.Sizes[D]]); };
  auto Data = [&](const Matrix &M) {
    return static_cast<double *>(Arrays[M.Array]);
  };
  auto Pitch = [&](const Matrix &M) {
    return Narrow(Strides[M.RowStride] / 8);
  };
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, Size(0), Size(1),
              Size(2), 1, Data(Chosen.A), Pitch(Chosen.A), Data(Chosen.B),
              Pitch(Chosen.B), 1, Data(Chosen.C), Pitch(Chosen.C));
  ++Calls;
}

static void replaceProduct(const examples::Program &Input,
                           const std::string &Name) {
  // In a context of its own, the guard keeps the rows of every matrix apart, as
  // BLAS needs.
  ScopInfo Found = ScopContext().model(Input.function(Name), Input.analyses());
  for (const ScopRegion &Region : Found.Regions) {
    for (unsigned Place = 0; Place < Region.model().Statements.size();
         ++Place) {
      std::optional<Product> Match = matchProduct(Region.model(), Place);
      if (!Match)
        continue;
      Chosen = *Match;
      llvm::outs() << "replacing " << Region.model().Statements[Place].Name
                   << " of " << Region.model().Statements.size()
                   << " statements\n";
      if (std::optional<Reason> Why =
              Region.replaceByCall("multiplyByBLAS", Input.analyses(), Place))
        examples::fail(Why->Message);
      return;
    }
  }
  examples::fail(Found.Refusals.empty() ? "found no product"
                                        : Found.Refusals[0].Why.Message);
}

int main(int Count, char **Arguments) {
  if (Count != 3)
    examples::fail("usage: replace_product program.ll FUNCTION");
  examples::Program Input(Arguments[1]);
  replaceProduct(Input, Arguments[2]);

  absl::StatusOr<std::unique_ptr<Jit>> Code = Jit::create({});
  absl::Status Added =
      Code.ok() ? (*Code)->addModule(Input.module()) : Code.status();
  absl::StatusOr<void *> Main = Added.ok() ? (*Code)->lookup("main") : Added;
  if (!Main.ok())
    examples::fail(Main.status().ToString());
  int Status = reinterpret_cast<int (*)()>(*Main)();
  llvm::outs() << "calls of cblas_dgemm: " << Calls << "\n";
  return Status;
}
