// Stands in for a libcuda.so.1 that takes a second to start, and then offers nothing.
#include <unistd.h>

[[gnu::constructor]] static void start() { sleep(1); }
