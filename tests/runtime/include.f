! openacc_lib.h serves fixed-form programs, with no warnings.
! RUN: flang -Werror -I%{library}/include %s %{library}/libaccord.a -o %t
! RUN: %t
      program fixed
      include 'openacc_lib.h'
      real a(8)
      call acc_pcreate(a, 32)
      if (.not. acc_is_present(a)) error stop
      end
