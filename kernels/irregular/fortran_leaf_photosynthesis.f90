! The net carbon uptake of each sunlit leaf, limited by enzyme or light along the C3 or C4 pathway, with a table for temperature.
! flags: -ffp-contract=off
subroutine photosynthesis(n, plant, vcmax25, response, temp, light, co2, uptake) bind(c)
  implicit none
  integer, value :: n
  integer, intent(in) :: plant(n)
  real(8), intent(in) :: vcmax25(12), response(0:50), temp(n), light(n), co2(n)
  real(8), intent(out) :: uptake(n)
  real(8), parameter :: curvature = 0.95d0
  integer :: i, k
  real(8) :: t, f, vcmax, gamma, jmax, electrons, wc, wj, gross
  do i = 1, n
    t = min(max(temp(i), 0d0), 49.99d0)
    k = int(t)
    f = response(k) + (t - k) * (response(k + 1) - response(k))
    vcmax = vcmax25(plant(i)) * f
    gross = 0
    if (light(i) > 0) then
      if (plant(i) <= 9) then
        gamma = 42.7d0 + (t - 25) * (1.68d0 + 0.012d0 * (t - 25))
        jmax = 1.9d0 * vcmax
        electrons = 0.3d0 * light(i) * jmax / sqrt(jmax**2 + (0.3d0 * light(i))**2)
        wc = vcmax * max(co2(i) - gamma, 0d0) / (co2(i) + 710 * f)
        wj = electrons * max(co2(i) - gamma, 0d0) / (4 * co2(i) + 8 * gamma)
      else
        wc = min(vcmax, 0.004d0 * vcmax * co2(i))
        wj = 0.05d0 * light(i)
      end if
      gross = (wc + wj - sqrt((wc + wj)**2 - 4 * curvature * wc * wj)) / (2 * curvature)
    end if
    uptake(i) = gross - 0.015d0 * vcmax
  end do
end subroutine
