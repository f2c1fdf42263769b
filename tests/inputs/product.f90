! Prints the checksum of a product, and its time.
subroutine multiply(n, c, a, b)
  integer, intent(in) :: n
  real(8), intent(inout) :: c(n, n)
  real(8), intent(in) :: a(n, n), b(n, n)
  do i = 1, n
    do j = 1, n
      do k = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine

program product
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  character(9) :: size
  n = 200
  call get_command_argument(1, size)
  if (size /= '') read (size, *) n
  allocate(a(n, n), b(n, n), c(n, n))
  a = reshape([(mod(i, 13), i = 1, n * n)], [n, n])
  b = reshape([(mod(i, 7), i = 1, n * n)], [n, n])
  c = 0
  call cpu_time(start)
  call multiply(n, c, a, b)
  call cpu_time(finish)
  write (0, *) nint(1000 * (finish - start)), 'ms'
  print *, sum(c)
end program
