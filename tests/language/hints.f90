! -Minfo says that a cache directive has no effect, and debug info names this file.
! RUN: accord-fortran -acc=sim -Minfo -g -S -emit-llvm %s -o %t.ll 2>&1 | FileCheck %s
! RUN: FileCheck --check-prefix=DEBUG --implicit-check-not=lowered.f90 %s < %t.ll
! DEBUG: DIFile(filename: "{{.*}}hints.f90"
subroutine smooth(a, b)
  real :: a(100), b(100)
  !$acc parallel loop
  do i = 2, 99
    ! CHECK: [[@LINE+1]], Not using cache(a(i-1:i+1))
    !$acc cache(a(i-1:i+1))
    b(i) = a(i - 1) + a(i + 1)
  end do
end
