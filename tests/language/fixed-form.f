C     Fixed form, include, common blocks, labelled loops and statement functions.
C RUN: %{check} accord-fortran %s
      PROGRAM OLD
      INCLUDE 'Inputs/blocks.inc'
      DIMENSION W(N)
      DATA W /N*1.0/
      SQUARE(X) = X * X
      SCALE = 2
      TOTAL = 0
C$ACC UPDATE DEVICE(SCALE)
C$ACC DATA COPY(/FIELDS/)
C$ACC PARALLEL LOOP
C$ACC&  COLLAPSE(2)
      DO 10 J = 1, N
      DO 10 I = 1, N
   10 U(I, J) = SQUARE(REAL(I)) +
     &          W(J)
      CALL SUMS
C$ACC END DATA
      IF (V(N) .NE. 5776 .OR. TOTAL .NE. N * 5776) STOP 1
      PRINT '(A)', 'ok'
      END

      SUBROUTINE SUMS
      INCLUDE 'Inputs/blocks.inc'
*$ACC ROUTINE(TIMES) SEQ
!$ACC PARALLEL LOOP REDUCTION(+:TOTAL)
      DO 30 J = 1, N
        S = 0
        DO 20 I = 1, N
          IF (I .EQ. 1) GOTO 20
          S = S + TIMES(U(I, J))
   20   CONTINUE
        V(J) = S
        TOTAL = TOTAL + S
   30 CONTINUE
      END

      FUNCTION TIMES(X)
C$ACC ROUTINE SEQ
      COMMON /KNOBS/ SCALE
      TIMES = SCALE * X
      END
