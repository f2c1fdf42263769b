! The total discharge and flow energy of a river's trapezoidal reaches, by Chezy's formula with Bazin's coefficient.
subroutine discharge(n, width, depth, bank, slope, rough, totals) bind(c)
  implicit none
  integer, value :: n
  real(8), intent(in) :: width(n), depth(n), bank(n), slope(n), rough(n)
  real(8), intent(out) :: totals(2)
  integer :: i
  real(8) :: area, perimeter, radius, chezy, speed, flow, energy
  flow = 0
  energy = 0
  do i = 1, n
    area = (width(i) + bank(i) * depth(i)) * depth(i)
    perimeter = width(i) + 2 * depth(i) * sqrt(1 + bank(i)**2)
    radius = area / perimeter
    chezy = 87 / (1 + rough(i) / sqrt(radius))
    speed = chezy * sqrt(radius * slope(i))
    flow = flow + area * speed
    energy = energy + area * speed * (depth(i) + speed**2 / 19.62d0)
  end do
  totals(1) = flow
  totals(2) = energy
end subroutine
