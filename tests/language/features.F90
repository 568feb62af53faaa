! Modern Fortran in device code.
! RUN: %{check} accord-fortran %s
#include "Inputs/expect.fh"
module shapes
  implicit none
  type :: point
    real :: x = 1, y(2) = 2
  end type
  type :: grid
    real :: spacing
    real, allocatable :: cells(:)
  contains
    procedure :: fill
  end type
  type, extends(grid) :: named_grid
    character(8) :: name
  end type
  interface operator(+)
    module procedure add
  end interface
contains
  elemental type(point) function add(a, b)
    type(point), intent(in) :: a, b
    add = point(a%x + b%x, a%y + b%y)
  end

  subroutine associated_data(a, b, c, m, spare)
    integer :: m, i
    real :: a(m), b(:), fixed(2)
    real, allocatable :: c(:)
    real, optional :: spare(:)
    fixed = [1, 2]
    !$acc parallel loop
    do i = 1, m
      call inner(i)
    end do
    call sibling
  contains
    subroutine inner(k)
      integer :: k
      a(k) = a(k) + b(k) + m + fixed(2) + c(k)
      if (present(spare)) a(k) = spare(k)
    end

    subroutine sibling
      integer :: j
      !$acc parallel loop
      do j = 1, m
        call inner(j)
      end do
    end
  end

  ! Nothing but its declaration says how much of `table` there is.
  subroutine gather(a, table, m)
    integer :: m, i
    real :: a(m), table(m)
    !$acc kernels
    do i = 1, m
      if (a(i) > 0) a(i) = table(int(a(i)))
    end do
    !$acc end kernels
  end

  subroutine fill(self)
    class(grid) :: self
    integer :: i
    !$acc parallel loop copyin(self) copyout(self%cells)
    do i = 1, size(self%cells)
      self%cells(i) = i * self%spacing
    end do
  end

  subroutine shift(a, b, by, weights)
    real :: a(0:), b(*)
    real, optional :: by, weights(:)
    integer :: i
    !$acc parallel loop copyin(weights, b(:size(a)))
    do i = 0, ubound(a, 1)
      a(i) = a(i) + b(i + 1)
      if (present(by)) a(i) = a(i) + by
      if (present(weights)) a(i) = a(i) * weights(i + 1)
    end do
  end

  pure real function smoothed(values, m)
    !$acc routine
    integer, intent(in) :: m
    real, intent(in) :: values(m)
    real :: automatic(m)
    automatic = values(m:1:-1) + values
    smoothed = maxval(automatic)
  end

  pure function numeric(i) result(r)
    integer, intent(in) :: i
    real(8) :: r, x, v(3), m(3, 3)
    complex(8) :: z
    x = i / 101d0
    v = [x, 2 * x, -1d0]
    m = spread(v, 1, 3)
    z = cmplx(x, 1, 8)
    r = sin(x) + acos(x) + tanh(x) + atan2(x, 2d0) + exp(x) + log10(x) + x**i + x**x + erf(x) + gamma(x)
    r = r + hypot(x, x) + sign(x, -1d0) + dim(x, 0.5d0) + modulo(-x, 0.3d0) + mod(x, 0.3d0) + nint(9 * x)
    r = r + floor(9 * x) + ceiling(x) + anint(x) + modulo(-i, 7) + popcnt(i) + leadz(i) + ishftc(i, 3) + i**mod(i, 3)
    r = r + abs(z) + real(sqrt(z) * exp(z) / conjg(z)) + aimag(log(z) + z**2 + z**i / abs(z)**i + z**z + sin(z))
    r = r + dot_product(v, v) + norm2(v) + product(v) + sum(matmul(m, v)) + sum(matmul(transpose(m), m))
    r = r + minval(v, v > 0) + maxloc(v, 1) + sum(minloc(m)) + count(v > 0) + merge(1, 0, any(v > 1) .or. all(v < 1))
    r = r + sum(cshift(v, 1) * v) + sum(sum(m, 1) * v) + sum(reshape(m, [9])) + sum(pack(v, v > 0))
    r = r + fraction(x) + exponent(x) + nearest(x, 1d0) + transfer(real(x), 1) / 1d9 + bessel_j0(x)
  end
end

program features
  use shapes
  implicit none
  integer, parameter :: n = 100
  real, target :: a(n), b(n)
  real, pointer :: view(:), cell
  real(8) :: results(n)
  type(point) :: points(n), unit
  type(named_grid) :: mesh
  integer :: i, step

  a = 1; b = 2
  call shift(a(::2), b)
  call shift(a, b, 1.0)
  call shift(a(:10), b, weights=b)
  EXPECT(all(a([1, 2, 11, 12]) == [16, 12, 6, 4]))

  view => a(n:1:-2)
  !$acc parallel loop private(cell)
  do i = 1, size(view)
    cell => view(i)
    cell = i
  end do
  EXPECT(a(n) == 1 .and. a(2) == 50 .and. a(1) == 16)

  !$acc parallel loop
  do i = 1, n
    points(i) = points(i) + unit + point(i)
  end do
  !$acc kernels
  points%x = points%x + points%y(2)
  points(2:) = points(:n - 1)
  !$acc end kernels
  EXPECT(all(points%x == [9, (i + 7, i = 2, n)]))

  mesh%spacing = 2
  allocate(mesh%cells(n))
  call mesh%fill
  step = 3
  associate (cells => mesh%cells, twice => 2 * step)
    !$acc parallel loop
    do i = 1, n
      block
        real :: near(2)
        type(point) :: fresh
        near = [cells(i), stepped(i)]
        associate (out => b(i))
          out = smoothed(near, 2) + twice + fresh%x
        end associate
      end block
    end do
  end associate
  EXPECT(all(b == [(5 * i + 7, i = 1, n)]))

  !$acc parallel loop
  do i = 1, n
    results(i) = numeric(i)
  end do
  EXPECT(all(abs(results - [(numeric(i), i = 1, n)]) < 1d-9))
  call characters(4)
  a = 0
  call associated_data(a, b, mesh%cells, n)
  EXPECT(all(a == 2 * (b + n + 2 + mesh%cells)))
  a = 7
  call gather(a, b, n)
  EXPECT(all(a == b(7)))
  print '(a)', 'ok'
contains
  real function stepped(k)
    integer :: k
    stepped = k * step
  end

  subroutine characters(m)
    integer :: m, j
    character(3) :: words(m)
    !$acc parallel loop
    do j = 1, m
      select case (j)
      case (1:2)
        words(j) = 'a' // achar(iachar('0') + j)
      case default
        words(j) = 'no'
      end select
      if (words(j) == 'a2') a(j) = -len_trim(words(j))
    end do
    where (a > 0) a = 0
    EXPECT(all(words == ['a1', 'a2', 'no', 'no']) .and. sum(a) == -2)
  end
end
