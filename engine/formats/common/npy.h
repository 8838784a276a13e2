#pragma once

#include <filesystem>
#include <vector>

#include "engine/model/distribution.h"

namespace spikehelm {

// A NumPy .npy file of doubles with the given shape, row by row. Every fault is an InputError.
std::vector<double> read_npy_matrix(const std::filesystem::path& path, size_t rows, size_t columns,
                                    Range allowed);

}  // namespace spikehelm
