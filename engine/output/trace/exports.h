// The formats of `spikehelm export` for trace viewers. Their memory does not grow with the length of the run.
#pragma once

#include "engine/output/results/exports.h"

namespace spikehelm::trace {

// Call these inside write_text.
void export_chrome(const results::ExportRequest& request);
void export_otf2(const results::ExportRequest& request);

}  // namespace spikehelm::trace
