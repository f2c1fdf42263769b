! Fits cubic smoothing splines to noisy series of 5,000 points, choosing the smoothness among 80 by cross-validation as R's sreg does.
program splines
  use common
  implicit none
  integer, parameter :: n = 5000, points = 1000
  real(8) :: x(n), y(n), weights(n), fit(n), leverage(n), grid(points), curve(points), h, trace, score, best, best_h
  integer :: series, i, error
  weights = 1
  error = 0
  grid = [(i * 100d0 / points, i = 1, points)]
  do series = 1, 22
    do i = 1, n
      x(i) = (i + 0.8d0 * uniform()) * 100 / n
      y(i) = sin(x(i) * (0.2d0 + 0.05d0 * series)) + uniform() - 0.5d0
    end do
    best = huge(best)
    do i = 1, 80
      h = -8 + 0.2d0 * i
      call css(h, n, x, y, weights, fit, trace, leverage, score, points, grid, curve, [1, 0, 1], 0, error)
      if (error /= 0) error stop 'css'
      if (score < best) then
        best = score
        best_h = h
      end if
    end do
    if (best > 0.1d0) error stop 'a bad fit'
    call css(best_h, n, x, y, weights, fit, trace, leverage, score, points, grid, curve, [1, 3, 1], 0, error)
    call hash(fit, n)
    call hash(leverage, n)
    call hash(curve, points)
  end do
  call print_hash
end program
