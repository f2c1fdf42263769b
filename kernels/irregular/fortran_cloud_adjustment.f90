! Condenses or evaporates cloud water in each cell, iterating on a polynomial saturation curve until the cell is in balance.
subroutine adjust(n, p, t, qv, qc) bind(c)
  implicit none
  integer, value :: n
  real(8), intent(in) :: p(n)
  real(8), intent(inout) :: t(n), qv(n), qc(n)
  real(8), parameter :: lcp = 2490d0
  integer :: i, iter
  real(8) :: qs, slope, dq
  do i = 1, n
    if (qc(i) <= 0 .and. qv(i) <= saturation(t(i), p(i))) cycle
    do iter = 1, 20
      qs = saturation(t(i), p(i))
      slope = 5420 * qs / t(i)**2
      dq = max((qv(i) - qs) / (1 + lcp * slope), -qc(i))
      t(i) = t(i) + lcp * dq
      qv(i) = qv(i) - dq
      qc(i) = qc(i) + dq
      if (abs(dq) < 1d-10) exit
    end do
  end do
contains
  pure real(8) function saturation(temp, pres)
    real(8), intent(in) :: temp, pres
    real(8) :: c, e
    c = temp - 273.15d0
    if (c >= 0) then
      e = 6.1078d0 + c * (4.4365d-1 + c * (1.4289d-2 + c * (2.6506d-4 + c * (3.0312d-6 + c * (2.0341d-8 + c * 6.1368d-11)))))
    else
      e = 6.1092d0 + c * (5.0347d-1 + c * (1.8860d-2 + c * (4.1762d-4 + c * (5.8247d-6 + c * (4.8388d-8 + c * 1.8388d-10)))))
    end if
    saturation = 0.622d0 * e / (pres - 0.378d0 * e)
  end function
end subroutine
