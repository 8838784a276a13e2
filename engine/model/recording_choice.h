#pragma once

#include "engine/model/model.h"

namespace spikehelm {

// Adds neurons to those whose potentials are recorded, from text such as "V1/4E:0-9,20". Throws InputError.
void record_potentials(Model& model, std::string_view choice);

// Adds variables to those of a population's recorded neurons, from text such as "L4E:w,g_ex". Throws
// InputError.
void record_variables(Model& model, std::string_view choice);

}  // namespace spikehelm
