! Calls cubes.f90, and has no directives of its own.
program main
  use cubes
  print '(a, i0)', 'cubes: ', sum_of_cubes(4)
end program
