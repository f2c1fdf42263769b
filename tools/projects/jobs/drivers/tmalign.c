// Writes the alpha carbons of a made-up protein, and of models of it with bent loops and gaps, for TM-align to superpose.
#include "common.h"

enum { RESIDUES = 250, MODELS = 3 };
static double bends[RESIDUES], twists[RESIDUES];
static int in_loop[RESIDUES], kinds[RESIDUES];

// Turns two perpendicular unit vectors in their plane.
static void turn(double *a, double *b, double degrees) {
  double c = cos(degrees * M_PI / 180), s = sin(degrees * M_PI / 180);
  for (int d = 0; d < 3; d++) {
    double old = a[d];
    a[d] = c * old + s * b[d], b[d] = c * b[d] - s * old;
  }
}

static void write_chain(const char *name, double error) {
  FILE *file = fopen(name, "w");
  CHECK(file);
  double place[3] = {0}, ahead[3] = {1, 0, 0}, side[3] = {0, 1, 0}, up[3] = {0, 0, 1};
  for (int i = 0; i < RESIDUES; i++) {
    turn(side, up, twists[i] + (in_loop[i] ? error : error / 5) * centred());
    turn(ahead, side, bends[i]);
    for (int d = 0; d < 3; d++) place[d] += 3.8 * ahead[d];
    if (in_loop[i] && uniform() < error / 100) continue;
    fprintf(file, "ATOM  %5d  CA  %.3s A%4d    %8.3f%8.3f%8.3f  1.00  0.00\n", i + 1,
            &"ALAARGASNASPCYSGLNGLUGLYHISILELEULYSMETPHEPROSERTHRTRPTYRVAL"[3 * kinds[i]], i + 1, place[0], place[1], place[2]);
  }
  CHECK(fputs("TER\nEND\n", file) >= 0 && fclose(file) == 0);
}

int main(void) {
  for (int i = 0; i < RESIDUES;) {
    int helix = uniform() < 0.6, length = (helix ? 10 : 5) + random_bits() % 5;
    for (int j = 0; j < length + 5 && i < RESIDUES; j++, i++) {
      in_loop[i] = j >= length, kinds[i] = random_bits() % 20;
      bends[i] = in_loop[i] ? 50 + 40 * uniform() : helix ? 89 : 58;
      twists[i] = in_loop[i] ? 180 * centred() : helix ? 50 : -170;
    }
  }
  write_chain("native.pdb", 0);
  for (int m = 1; m <= MODELS; m++) {
    char name[32];
    snprintf(name, sizeof name, "model%d.pdb", m);
    write_chain(name, 4 * m);
  }
}
