// Dense linear algebra: multiplies matrices, solves by LU and by Cholesky, fits by QR, and finds symmetric eigenvectors.
#include "common.h"
#include "matrix2.h"

static MAT *random_matrix(int rows, int columns) {
  MAT *a = m_get(rows, columns);
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) a->me[i][j] = centred();
  return a;
}

static void hash_vector(VEC *v) { hash(v->ve, v->dim * sizeof(Real)); }

int main(void) {
  enum { N = 760, SMALL = 380 };
  MAT *a = random_matrix(N, N), *tall = random_matrix(N, SMALL), *vectors = m_get(SMALL, SMALL);
  MAT *gram = m_mlt(m_transp(a, MNULL), a, MNULL), *covariance = mtrm_mlt(tall, tall, MNULL);
  VEC *b = v_get(N), *diagonal = v_get(SMALL);
  for (int i = 0; i < N; i++) b->ve[i] = centred(), gram->me[i][i] += 1;
  PERM *pivots = px_get(N);
  hash_vector(LUsolve(LUfactor(a, pivots), pivots, b, VNULL));
  hash_vector(CHsolve(CHfactor(gram), b, VNULL));
  hash_vector(QRsolve(QRfactor(tall, diagonal), diagonal, b, VNULL));
  hash_vector(symmeig(covariance, vectors, VNULL));
  for (int i = 0; i < SMALL; i++) hash(vectors->me[i], SMALL * sizeof(Real));
  return print_hash();
}
