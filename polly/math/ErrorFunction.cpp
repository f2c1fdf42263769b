#include "polly/math/Methods.h"

namespace polly::math {

static Vec erfNearZero(const Vec &X) {
  Vec Square = X * X;
  Vec Ratio =
      polynomial(Square,
                 {1.28379167095512558561e-01, -3.25042107247001499370e-01,
                  -2.84817495755985104766e-02, -5.77027029648944159157e-03,
                  -2.37630166566501626084e-05}) /
      polynomial(Square,
                 {1, 3.97917223959155352819e-01, 6.50222499887672944485e-02,
                  5.08130628187576562776e-03, 1.32494738004321644526e-04,
                  -3.96022827877536812320e-06});
  return X + X * select(X < 0x1p-28, 1.28379167095512586316e-01, Ratio);
}

static Vec erfNearOne(const Vec &R) {
  return 8.45062911510467529297e-01 +
         polynomial(R, {-2.36211856075265944077e-03, 4.14856118683748331666e-01,
                        -3.72207876035701323847e-01, 3.18346619901161753674e-01,
                        -1.10894694282396677476e-01, 3.54783043256182359371e-02,
                        -2.16637559486879084300e-03}) /
             polynomial(
                 R, {1, 1.06420880400844228286e-01, 5.40397917702171048937e-01,
                     7.18286544141962662868e-02, 1.26171219808761642112e-01,
                     1.36370839120290507362e-02, 1.19844998467991074170e-02});
}

static Vec erfFarOut(const Vec &X) {
  Vec IsNear = X < border(X, 0x4036db6e, 0x4006db6e), S = 1 / Vec(X * X);
  auto Either = [&](double Near, double Far) {
    return select(IsNear, X.like(Near), Far);
  };
  Vec Ratio =
      polynomial(
          S, {Either(-9.86494403484714822705e-03, -9.86494292470009928597e-03),
              Either(-6.93858572707181764372e-01, -7.99283237680523006574e-01),
              Either(-1.05586262253232909814e+01, -1.77579549177547519889e+01),
              Either(-6.23753324503260060396e+01, -1.60636384855821916062e+02),
              Either(-1.62396669462573470355e+02, -6.37566443368389627722e+02),
              Either(-1.84605092906711035994e+02, -1.02509513161107724954e+03),
              Either(-8.12874355063065934246e+01, -4.83519191608651397019e+02),
              Either(-9.81432934416914548592e+00, 0)}) /
      polynomial(
          S, {1, Either(1.96512716674392571292e+01, 3.03380607434824582924e+01),
              Either(1.37657754143519042600e+02, 3.25792512996573918826e+02),
              Either(4.34565877475229228821e+02, 1.53672958608443695994e+03),
              Either(6.45387271733267880336e+02, 3.19985821950859553908e+03),
              Either(4.29008140027567833386e+02, 2.55305040643316442583e+03),
              Either(1.08635005541779435134e+02, 4.74528541206955367215e+02),
              Either(6.57024977031928170135e+00, -2.24409524465858183362e+01),
              Either(-6.04244152148580987438e-02, 0)});
  // The square of the upper half is exact.
  Vec Upper = (X.bits() & ~uint64_t(0) << (X.isDouble() ? 32 : 12)).asFloat();
  Vec Coarse = innerCall(exp, -Upper * Upper - 0.5625),
      Fine = innerCall(exp, (Upper - X) * (Upper + X) + Ratio);
  return 1 - Vec(Coarse * Fine) / X;
}

Outcome erf(const Vec &X) {
  Vec Size = abs(X);
  Vec Value = selectLazily(
      Size < 0.84375, [&] { return erfNearZero(Size); }, X.like(1));
  Value = selectLazily((Size >= 0.84375) & (Size < 1.25),
                       [&] { return erfNearOne(Size - 1); }, Value);
  Value = selectLazily((Size >= 1.25) & (Size < 6),
                       [&] { return erfFarOut(Size); }, Value);
  return {flipSign(Value, X),
          (Size >= border(X, 0x04000000, 0x00800000)) | (X == 0)};
}

} // namespace polly::math
