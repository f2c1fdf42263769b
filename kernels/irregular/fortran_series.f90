! Sums a power series for each element until its terms no longer count.
subroutine series(n, x, y) bind(c)
  implicit none
  integer, value :: n
  real(8), intent(in) :: x(n)
  real(8), intent(out) :: y(n)
  integer :: i, k
  real(8) :: term, total
  do i = 1, n
    term = 1
    total = 1
    k = 0
    do while (abs(term) > 1d-17)
      k = k + 1
      term = -term * 9 * x(i) / (k * k)
      total = total + term
    end do
    y(i) = total
  end do
end subroutine
