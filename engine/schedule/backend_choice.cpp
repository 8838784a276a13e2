#include "engine/schedule/backend_choice.h"

#include "engine/cpu/cpu_backend.h"

namespace spikehelm {

std::unique_ptr<Backend> make_backend(const Network& network, const BackendChoice& choice,
                                      std::vector<std::string>& /*notes*/) {
  return cpu::make_backend(network, choice.threads, choice.patience);
}

}  // namespace spikehelm
