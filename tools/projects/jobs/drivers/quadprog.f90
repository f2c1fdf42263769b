! Finds portfolios of least variance, with weights that are not negative and sum to 1, as R's solve.QP does.
program portfolios
  use common
  implicit none
  integer, parameter :: n = 400, q = n + 1
  real(8), save :: factor(n, n), constraints(n, q), work(2 * n + n * (n + 5) / 2 + 2 * q + 1)
  real(8) :: returns(n), weights(n), multipliers(q), bounds(q), cost
  integer :: active(q), count, steps(2), status, trial, i, j
  do trial = 1, 12
    factor = 0; constraints = 0; bounds = 0; work = 0
    do j = 1, n
      do i = 1, j - 1
        factor(i, j) = (uniform() - 0.5d0) / 20
      end do
      factor(j, j) = 1 + uniform()
      returns(j) = uniform() / 20
      constraints(j, 1) = 1; constraints(j, j + 1) = 1
    end do
    bounds(1) = 1
    status = 1
    call qpgen2(factor, returns, n, n, weights, multipliers, cost, constraints, bounds, n, q, 1, active, count, steps, work, status)
    if (status /= 0 .or. abs(sum(weights) - 1) > 1d-9) error stop 'no solution'
    call hash(weights, n)
  end do
  call print_hash
end program
