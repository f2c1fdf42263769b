! An allocatable array is assigned a section of itself, which flang leaves to its library.
subroutine run(n, x, a, c) bind(c)
  implicit none
  integer(8), value :: n
  real(8) :: x(31), a(n, n), c(n, n)
  real(8), allocatable :: b(:)
  integer(8) :: t, i, j
  allocate(b(32))
  b = 0
  do t = 1, n
    b(2:32) = b(1:31)
    x(1:31) = b(2:32)
    b(1) = t
  end do
  deallocate(b)
  do i = 1, n
    do j = 1, n
      c(i, j) = c(i, j) + a(i, j)
    end do
  end do
end subroutine
