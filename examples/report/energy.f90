real(8) function energy(n, u)
  integer :: n, i, j
  real(8) :: u(n, n)
  energy = 0
  do i = 1, n
    do j = 1, n
      energy = energy + u(i, j)**2
    end do
  end do
end function

program main
  integer, parameter :: n = 2000
  real(8), allocatable :: u(:, :)
  real(8) :: energy, total = 0
  integer :: step
  allocate(u(n, n), source=0.5d0)
  do step = 1, 30
    u(step, 1) = 1
    total = total + energy(n, u)
  end do
  print '(f0.2)', total
end program
