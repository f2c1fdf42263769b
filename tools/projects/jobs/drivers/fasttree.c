// Infers and prints the maximum-likelihood tree of an aligned protein family, with FastTree's defaults.
#include "common.h"

int fasttree_main(int argc, char **argv);

int main(void) {
  enum { SEQUENCES = 20, LENGTH = 150 };
  static char family[SEQUENCES][LENGTH + 1];
  FILE *file = fopen("family.fasta", "w");
  CHECK(file);
  for (int s = 0; s < SEQUENCES; s++) {
    int parent = s ? random_bits() % s : 0;
    for (int i = 0; i < LENGTH; i++)
      family[s][i] = !s || uniform() < 0.04 * (1 + i % 7) ? "ACDEFGHIKLMNPQRSTVWY-"[random_bits() % 21] : family[parent][i];
    fprintf(file, ">s%d\n%s\n", s, family[s]);
  }
  CHECK(fclose(file) == 0);
  return fasttree_main(4, (char *[]){"fasttree", "-quiet", "-nopr", "family.fasta", NULL});
}
