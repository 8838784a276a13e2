// How far an engine has got with its network. Frames begin only afterwards, so viewers read this from a
// small file, which a listening engine keeps in its run folder while it builds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace spikehelm {

constexpr std::string_view kConstructionFile = "construction.txt";

struct ConstructionProgress {
  uint64_t drawn = 0;     // by all ranks; a GPU does not count
  uint64_t synapses = 0;  // expected, so `drawn` may end a little above or below it

  std::optional<double> share() const;  // from 0 to 1; empty while nothing has been counted
  std::string describe() const;
};

// None of these throws, as progress is not worth a run.
void write_construction(const std::filesystem::path& folder, const ConstructionProgress& progress);
void remove_construction(const std::filesystem::path& folder);
std::optional<ConstructionProgress> read_construction(const std::filesystem::path& folder);

}  // namespace spikehelm
