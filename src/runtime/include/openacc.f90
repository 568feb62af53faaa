! The OpenACC runtime library as a module.
module openacc
  implicit none
  include 'openacc_lib.h'
end module openacc
