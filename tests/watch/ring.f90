! Passes numbers round a ring through each of Fortran's bindings of MPI.
subroutine with_module(rank, ranks, total)
  use mpi
  implicit none
  integer :: rank, ranks, total, error, request, received(5), counts(ranks), places(ranks), all(ranks), i
  call MPI_Irecv(received, 5, MPI_INTEGER, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, request, error)
  call MPI_Send([(rank + i, i = 1, 5)], 5, MPI_INTEGER, mod(rank + 1, ranks), 1, MPI_COMM_WORLD, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  counts = 1
  places = [(i, i = 0, ranks - 1)]
  call MPI_Allgatherv(received, 1, MPI_INTEGER, all, counts, places, MPI_INTEGER, MPI_COMM_WORLD, error)
  total = total + sum(all)
end subroutine

program ring
  use mpi_f08
  implicit none
  integer :: rank, ranks, total, round
  double precision :: values(3)
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  total = 0
  values = rank
  call MPI_Pcontrol(2)
  do round = 1, 10
    call with_module(rank, ranks, total)
    call MPI_Sendrecv_replace(values, 3, MPI_DOUBLE_PRECISION, mod(rank + ranks - 1, ranks), 2, &
                              mod(rank + 1, ranks), 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  end do
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (rank == 0) print *, total, values(1)
  call MPI_Finalize()
end program
