! Fits the lasso path of a Cox model to the survival of 1,000 patients with 300 covariates, with the defaults of R's glmnet.
program survival
  use common
  implicit none
  integer, parameter :: n = 1000, p = 300, steps = 100
  real(8), save :: x(n, p), coefficients(p, steps)
  real(8) :: time(n), died(n), offset(n), weights(n), penalty(p), limits(2, p), explained(steps), lambda(steps), null_deviance
  integer :: order(p), active(steps), cohort, i, j, fitted, passes, error
  do cohort = 1, 3
    do j = 1, p
      do i = 1, n
        x(i, j) = 2 * uniform() - 1
        if (j > 1) x(i, j) = x(i, j) + 0.5d0 * x(i, j - 1)
      end do
    end do
    do i = 1, n
      time(i) = -log(1 - uniform()) * exp(-0.4d0 * sum(x(i, 1:p:20)))
      died(i) = merge(1, 0, uniform() < 0.7d0)
    end do
    offset = 0
    weights = 1
    penalty = 1
    limits(1, :) = -9.9d35
    limits(2, :) = 9.9d35
    coefficients = 0
    error = 0
    call coxnet(1d0, n, p, x, time, died, offset, weights, [0], penalty, limits, p + 1, p, steps, 1d-4, [0d0], 1d-7, 100000, 1, &
                fitted, coefficients, order, active, null_deviance, explained, lambda, passes, error)
    if (error /= 0) error stop 'coxnet'
    if (fitted < 20 .or. .not. explained(fitted) > 0.05d0) error stop 'a bad fit'
    call hash(coefficients, p * fitted)
    call hash(explained, fitted)
  end do
  call print_hash
end program

! R's progress bar.
subroutine setpb(step)
  integer, intent(in) :: step
end subroutine
