! Lifts an entraining plume through each column of air until it stalls, and keeps its speed at each level and its top.
subroutine plumes(ncol, nlev, heat, tenv, w, top) bind(c)
  implicit none
  integer, value :: ncol, nlev
  real(8), intent(in) :: heat(ncol), tenv(ncol, nlev)
  real(8), intent(inout) :: w(ncol, nlev)
  integer, intent(out) :: top(ncol)
  real(8), parameter :: g = 9.81d0, dz = 50, entrain = 0.04d0
  integer :: i, k
  real(8) :: t, w2
  do i = 1, ncol
    t = tenv(i, 1) + heat(i)
    w2 = 1
    do k = 2, nlev
      t = t - entrain * (t - tenv(i, k))
      w2 = w2 * (1 - 2 * entrain) + 2 * g * dz * (t - tenv(i, k)) / tenv(i, k)
      if (w2 <= 0) exit
      w(i, k) = sqrt(w2)
    end do
    top(i) = k - 1
  end do
end subroutine
