! y = y + a * x with a stride for x that is passed by reference, and read again at the end of each iteration.
subroutine add_columns(m, n, step, y, a, x) bind(c)
  use iso_c_binding
  implicit none
  integer(c_int), intent(in) :: m, n, step
  real(c_double), intent(inout) :: y(*)
  real(c_double), intent(in) :: a(m, *), x(*)
  integer :: i, j, place

  if (step == 0) return
  place = 1
  y(1) = 0
  do j = 1, n
    do i = 1, m
      y(i) = y(i) + x(place) * a(i, j)
    end do
    place = place + step
  end do
end subroutine
