// The keys of a model file for positions, and for projections that depend on distance.
#pragma once

#include "engine/formats/toml/sections.h"
#include "engine/model/sheet.h"
#include "engine/model/spatial_rule.h"

namespace spikehelm {

// Sets the population's sheet if the section has `positions`, and its size, which those may imply.
void read_size_and_positions(const TomlValue& section, Population& population, TableContext& context);

// Null unless the section has a mask, or a p, weight or delay that is a function of distance.
std::shared_ptr<const SpatialRule> read_spatial_rule(const TomlValue& section, const Projection& projection,
                                                     const Model& model);
bool is_distance_function(const TomlValue* value);  // which may be null

// --scale keeps the extent. This gives a grid the shape that comes nearest, and the population its size.
void scale_grid(Population& population, const TomlValue& section, double scale);
void scale_probability_function(Projection& projection, const TomlValue& section, const Model& model,
                                double factor);

// Every rank holds the positions of all neurons.
void require_room_for_sheets(const Model& model, const TomlValue& root, MemoryBudget& budget);

// The values of these keys. A free sheet names `file`, or lists its points if that is empty.
std::string positions_text(const Sheet& sheet, const std::string& file_literal);
std::string positions_table(const Sheet& sheet);
std::string function_text(const DistanceFunction& function);
std::string mask_text(const Mask& mask, const Sheet& sheet);

}  // namespace spikehelm
