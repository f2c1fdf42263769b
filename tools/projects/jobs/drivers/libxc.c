// Evaluates the PBE and B3LYP energies and potentials on a grid of spin densities, in blocks as a DFT program does.
#include "common.h"
#include "xc.h"

// The library's own tables name every functional, and so need all its files.
extern const xc_func_info_type xc_func_info_lda_x, xc_func_info_lda_c_vwn_rpa, xc_func_info_gga_x_b88, xc_func_info_gga_x_pbe,
    xc_func_info_gga_c_lyp, xc_func_info_gga_c_pbe, xc_func_info_hyb_gga_xc_b3lyp;
const xc_func_info_type *xc_lda_known_funct[] = {&xc_func_info_lda_x, &xc_func_info_lda_c_vwn_rpa, NULL};
const xc_func_info_type *xc_gga_known_funct[] = {&xc_func_info_gga_x_b88, &xc_func_info_gga_x_pbe, &xc_func_info_gga_c_lyp, &xc_func_info_gga_c_pbe, NULL};
const xc_func_info_type *xc_hyb_gga_known_funct[] = {&xc_func_info_hyb_gga_xc_b3lyp, NULL};
const xc_func_info_type *xc_hyb_lda_known_funct[1], *xc_mgga_known_funct[1], *xc_hyb_mgga_known_funct[1];

int main(void) {
  enum { POINTS = 50000, BLOCK = 500, ITERATIONS = 10 };
  const int names[] = {XC_GGA_X_PBE, XC_GGA_C_PBE, XC_HYB_GGA_XC_B3LYP};
  double *rho = NEW(double, 2 * POINTS), *sigma = NEW(double, 3 * POINTS), energy[BLOCK], by_rho[2 * BLOCK], by_sigma[3 * BLOCK];
  for (int i = 0; i < POINTS; i++) {
    double radius = 8.0 * i / POINTS, up = exp(-2 * radius) * (1 + 0.1 * centred()), down = 0.7 * exp(-2.2 * radius);
    rho[2 * i] = up, rho[2 * i + 1] = down;
    sigma[3 * i] = 4 * up * up, sigma[3 * i + 1] = 4.4 * up * down * uniform(), sigma[3 * i + 2] = 4.84 * down * down;
  }
  for (int f = 0; f < 3; f++) {
    xc_func_type functional;
    CHECK(xc_func_init(&functional, names[f], XC_POLARIZED) == 0);
    for (int iteration = 0; iteration < ITERATIONS; iteration++)
      for (int i = 0; i < POINTS; i += BLOCK) {
        xc_gga_exc_vxc(&functional, BLOCK, rho + 2 * i, sigma + 3 * i, energy, by_rho, by_sigma);
        CHECK(energy[0] < 0);
        hash(energy, sizeof energy), hash(by_rho, sizeof by_rho), hash(by_sigma, sizeof by_sigma);
      }
    xc_func_end(&functional);
  }
  return print_hash();
}
