spikehelm_library(comm SOURCES communicator.cpp exchange.cpp host.cpp PUBLIC spikehelm_network MPI::MPI_C)
target_compile_definitions(spikehelm_comm PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
