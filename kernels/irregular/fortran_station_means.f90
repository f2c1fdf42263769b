! The mean of each active weather station's record, between its first and last day, without the missing values.
subroutine means(ndays, nstat, active, first, last, obs, mean) bind(c)
  implicit none
  integer, value :: ndays, nstat
  integer, intent(in) :: active(nstat), first(nstat), last(nstat)
  real(8), intent(in) :: obs(ndays, nstat)
  real(8), intent(out) :: mean(nstat)
  real(8), parameter :: missing = -999
  integer :: s, d, valid
  real(8) :: total
  do s = 1, nstat
    mean(s) = missing
    if (active(s) == 0) cycle
    total = 0
    valid = 0
    do d = first(s), last(s)
      if (obs(d, s) /= missing) then
        total = total + obs(d, s)
        valid = valid + 1
      end if
    end do
    if (valid > 0) mean(s) = total / valid
  end do
end subroutine
