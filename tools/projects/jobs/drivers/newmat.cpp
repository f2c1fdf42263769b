// Regresses, inverts a covariance, and finds principal components by eigenvalues and by singular values.
#include "common.h"
#include "newmatap.h"

using namespace NEWMAT;

static void hash(const GeneralMatrix &matrix) { hash(matrix.Store(), matrix.Storage() * sizeof(Real)); }

int main() {
  const int samples = 900, features = 300;
  Matrix x(samples, features);
  ColumnVector y(samples);
  for (int i = 1; i <= samples; i++) {
    y(i) = centred();
    for (int j = 1; j <= features; j++) x(i, j) = centred();
  }
  SymmetricMatrix covariance;
  covariance << x.t() * x;
  Matrix inverse = covariance.i(), left, right, q = x, vectors;
  LowerTriangularMatrix factor = Cholesky(covariance);
  UpperTriangularMatrix r;
  DiagonalMatrix eigenvalues, singular;
  QRZ(q, r);
  ColumnVector coefficients = r.i() * (q.t() * y);
  EigenValues(covariance, eigenvalues, vectors);
  SVD(x, singular, left, right);
  CHECK(fabs(singular(1) * singular(1) / eigenvalues(features) - 1) < 1e-9);
  hash(inverse), hash(factor), hash(coefficients), hash(vectors), hash(left), hash(right);
  return print_hash();
}
