! An array of blocks with allocatable members, a private work array, and a queued reduction.
! RUN: %{check} accord-fortran %s
module g
 implicit none
 type blk
  real(8), allocatable :: q(:,:,:)
  integer :: nx
 end type
 type(blk), allocatable :: m(:)
 real(8) :: gam = 1.4d0
 !$acc declare copyin(gam)
contains
 pure function press(r,e) result(p)
  !$acc routine seq
  real(8), intent(in) :: r,e
  real(8) :: p
  p=(gam-1)*r*e
 end function
 subroutine step(dt)
  real(8), intent(out) :: dt
  integer :: b,i,j
  real(8) :: w(3)
  dt=huge(dt)
  do b=1,size(m)
   !$acc parallel loop collapse(2) private(w) reduction(min:dt) default(present) async(1)
   do j=1,m(b)%nx
    do i=1,m(b)%nx
     w=m(b)%q(:,i,j)
     m(b)%q(3,i,j)=press(w(1),w(2))+dot_product(w(1:2),w(1:2))
     dt=min(dt,1/sqrt(sum(w(1:2)**2)))
    end do
   end do
  end do
  !$acc wait
 end subroutine
end module
program p
 use g
 implicit none
 integer :: b
 real(8) :: dt
 allocate(m(3))
 do b=1,3
  m(b)%nx=10*b; allocate(m(b)%q(3,10*b,10*b)); m(b)%q=b
 end do
 !$acc enter data copyin(m)
 do b=1,3
  !$acc enter data copyin(m(b)%q)
 end do
 call step(dt)
 do b=1,3
  !$acc exit data copyout(m(b)%q)
 end do
 !$acc exit data delete(m)
 if (abs(dt-1/sqrt(18d0))>1d-12 .or. any(abs(m(2)%q(3,:,:)-9.6d0)>1d-12)) error stop 'wrong'
 print '(a)','ok'
end
