add_library(sonata_circuit STATIC circuit.cpp)
target_link_libraries(sonata_circuit PUBLIC spikehelm_formats Qt6::Core PRIVATE spikehelm_hdf5)

spikehelm_test(sonata LIBRARIES sonata_circuit)
spikehelm_test(sonata_runs LIBRARIES spikehelm_base)
add_dependencies(sonata_runs_test spikehelm)
spikehelm_test(sonata_fuzz LIBRARIES sonata_circuit)
