file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
spikehelm_library(dynamics SOURCES ${sources} PUBLIC spikehelm_kernel)

# One generated header includes those of every model's folder, so a new model needs only its line in the registry.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} neurons/*/*.h synapses/*/*.h)
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" includes ${headers})
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/engine/dynamics/registry/model_headers.h CONTENT "${includes}")
target_include_directories(spikehelm_dynamics PUBLIC ${PROJECT_BINARY_DIR}/generated)
