! Finds the best regression models of up to 8 among 30 correlated predictors by exhaustive search, as R's regsubsets does.
program subsets
  use common
  implicit none
  integer, parameter :: cases = 5000, np = 31, nrbar = np * (np - 1) / 2, most = 9, il = most * (most + 1) / 2
  real(8), allocatable :: x(:, :), y(:), weights(:)
  real(8) :: d(np), rbar(nrbar), theta(np), sserr, tol(np), rss(np), bound(np), best(most), work(3 * np), factor
  integer :: order(np), chosen(il), iwork(most), i, j, error, trial
  allocate(x(np, cases), y(cases), weights(cases))
  do trial = 1, 2
    do i = 1, cases
      factor = uniform()
      x(1, i) = 1
      y(i) = 10 * uniform()
      do j = 2, np
        x(j, i) = factor + uniform()
        y(i) = y(i) + x(j, i) * mod(j, 5) / 4
      end do
    end do
    weights = 1; d = 0; rbar = 0; theta = 0; sserr = 0; chosen = 0
    order = [(j, j = 1, np)]
    call makeqr(np, cases, weights, x, y, d, rbar, theta, sserr, error)
    if (error == 0) call tolset(np, nrbar, d, rbar, tol, work, error)
    if (error == 0) call ssleaps(np, d, theta, sserr, rss, error)
    if (error == 0) call initr(np, most, 1, bound, best, most, chosen, il, order, rss, error)
    if (error == 0) call xhaust(np, nrbar, d, rbar, theta, 2, np, order, tol, rss, bound, most, best, most, 1, chosen, il, &
                                work, size(work), iwork, most, error)
    if (error /= 0) error stop 'leaps'
    call hash(best, most)
    call hash(real(chosen, 8), il)
  end do
  call print_hash
end program
