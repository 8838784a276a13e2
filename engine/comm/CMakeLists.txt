spikehelm_library(comm
  SOURCES communicator.cpp direct_exchange.cpp exchange.cpp host.cpp job.cpp library_exchanges.cpp relayed_exchange.cpp
  PUBLIC spikehelm_collective spikehelm_network MPI::MPI_C)
target_compile_definitions(spikehelm_comm PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
