// A run folder keeps its model's sheets, so that the positions can be exported without the model's files.
#pragma once

#include "engine/output/results/exports.h"

namespace spikehelm::results {

// Writes nothing for a model that has no sheet.
void write_positions(const std::filesystem::path& folder, const Model& model, uint64_t seed);

// Call it inside write_text.
void export_positions(const ExportRequest& request);

}  // namespace spikehelm::results
