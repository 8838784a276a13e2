// A libcuda.so.1 that claims two GPUs but is too old for any CUDA runtime, and can be told to hang.
#include <unistd.h>

#include <cstdlib>

extern "C" {

int cuInit(unsigned /*flags*/) {
  if (std::getenv("MOCK_DRIVER_HANGS") != nullptr) pause();
  return 0;
}

int cuDriverGetVersion(int* version) {
  *version = 9020;
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = 2;
  return 0;
}
}
