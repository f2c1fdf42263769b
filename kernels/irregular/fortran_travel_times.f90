! First-arrival times on a grid of slownesses, by a forward and a backward Gauss-Seidel sweep of the eikonal equation.
subroutine sweep(nx, ny, slow, t) bind(c)
  implicit none
  integer, value :: nx, ny
  real(8), intent(in) :: slow(nx, ny)
  real(8), intent(inout) :: t(0:nx + 1, 0:ny + 1)
  integer :: i, j
  do j = 1, ny
    do i = 1, nx
      t(i, j) = min(t(i, j), arrival(min(t(i - 1, j), t(i + 1, j)), min(t(i, j - 1), t(i, j + 1)), slow(i, j)))
    end do
  end do
  do j = ny, 1, -1
    do i = nx, 1, -1
      t(i, j) = min(t(i, j), arrival(min(t(i - 1, j), t(i + 1, j)), min(t(i, j - 1), t(i, j + 1)), slow(i, j)))
    end do
  end do
contains
  pure real(8) function arrival(a, b, s)
    real(8), intent(in) :: a, b, s
    if (abs(a - b) >= s) then
      arrival = min(a, b) + s
    else
      arrival = (a + b + sqrt(2 * s**2 - (a - b)**2)) / 2
    end if
  end function
end subroutine
