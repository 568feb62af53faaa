c Fixed form: blanks in words, shared labels, common blocks, Hollerith constants and `include`.
c RUN: %{lower} %s -I%S/Inputs > %t.f && clang -c %{trace} -o %t.o
c RUN: flang -nocpp -w %t.f %t.o -o %t && %t | FileCheck %s --match-full-lines
      pro gram old
      include 'blocks.inc'
      data mark /4ha;'(/
c$acc data copy(/ grid /)
c CHECK:      open 0
c CHECK-NEXT: operand 0.0 (2)(2) none
c CHECK-NEXT: operand 0.1 scalar none
c CHECK-NEXT: operand 0.2 scalar none
c CHECK-NEXT: begin 0
      total = 0
      go to 5
*$ACC PARALLEL
*$ACC&LOOP COPY(TO TAL)
    5 d o 10, j = 1, 2
!$acc loop
      do10i=1,2
      if (i .eq. 1) go to 10
      do 20 k = 1, 1
c$acc atomic
   20 total = total + 1
   10 con tinue
c$acc end parallel loop
c CHECK-NEXT: open 1
c CHECK-NEXT: operand 1.0 scalar none
c CHECK-NEXT: operand 1.1 scalar none
c CHECK-NEXT: begin 1
c CHECK:      body 2
c CHECK:      body 3
c CHECK-NEXT: body 3
c CHECK-NEXT: atomic 4 on 0
c CHECK-NEXT: end 4
c CHECK-NEXT: end 3
c CHECK-NEXT: body 2
c CHECK:      atomic 4 on 1
c CHECK:      end 2
c CHECK-NEXT: end 1
      do 30 j = 1, 2
c$acc kernels
      do 30 i = 1, 2
   30 a(i, j) = 0
c$acc end kernels
c CHECK-COUNT-2: end 5
      do 40 i = 1.5
      include 'finish.inc'
c CHECK-NEXT: end 0
c CHECK-NEXT: 2 1.5 is assigned, and this string goes on past the seventy-second column
      print '(i0,f4.1,a)', total, do40i, ' is assigned, and this string 
     &goes on past the seventy-second column'
      end
