#include "engine/dynamics/schema.h"

#include "engine/base/error.h"

namespace spikehelm::dynamics {

size_t place_in(std::span<const Parameter> schema, std::string_view name) {
  const auto found = std::ranges::find(schema, name, &Parameter::name);
  if (found == schema.end()) fail("a model reads the parameter {}, which its schema lacks", name);
  return found - schema.begin();
}

}  // namespace spikehelm::dynamics
