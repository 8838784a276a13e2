#include "engine/formats/common/nest_names.h"

#include "engine/base/text.h"

namespace spikehelm {
namespace {

// Whether one letter is added, dropped or replaced, or two neighbours are swapped. No two models of NEST's
// that are so close include one of ours.
bool is_typing_slip(std::string_view typed, std::string_view meant) {
  const size_t same = std::ranges::mismatch(typed, meant).in1 - typed.begin();
  typed.remove_prefix(same);
  meant.remove_prefix(same);
  while (!typed.empty() && !meant.empty() && typed.back() == meant.back()) {
    typed.remove_suffix(1);
    meant.remove_suffix(1);
  }
  if (typed.size() == 2 && meant.size() == 2) return typed[0] == meant[1] && typed[1] == meant[0];
  return typed.size() <= 1 && meant.size() <= 1;
}

template <class Model>
std::vector<std::string> names_of(std::span<const Model* const> models) {
  std::vector<std::string> names(models.size());
  std::ranges::transform(models, names.begin(), &Model::name);
  return names;
}

}  // namespace

bool is_other_nest_parameter(std::string_view key) {
  // Those of NEST 3.10's neurons that suggest() takes for one of ours.
  constexpr std::array kOthers = {"act_m",
                                  "beta",
                                  "c_1",
                                  "c_2",
                                  "c_3",
                                  "c_reg",
                                  "delta_ip3",
                                  "delta_v",
                                  "dg",
                                  "di_syn_ex",
                                  "di_syn_in",
                                  "e_k",
                                  "e_na",
                                  "e_rev",
                                  "e_rr",
                                  "g_k",
                                  "g_kl",
                                  "g_m",
                                  "g_na",
                                  "g_nal",
                                  "g_pd",
                                  "g_ps",
                                  "g_rr",
                                  "g_sp",
                                  "h",
                                  "i_sp",
                                  "n",
                                  "s",
                                  "tau_1",
                                  "tau_2",
                                  "tau_ca",
                                  "tau_decay",
                                  "tau_reset",
                                  "tau_rr",
                                  "tau_sfa",
                                  "tau_stc",
                                  "tau_syn_fast",
                                  "tau_syn_slow",
                                  "tau_v",
                                  "tau_z",
                                  "u",
                                  "v_t",
                                  "v_th_v",
                                  "x",
                                  "y"};
  const std::string lower = to_lower(key);
  return std::ranges::count(kOthers, lower) > 0 ||
         std::ranges::any_of(dynamics::neuron_models(), [&](const dynamics::NeuronModel* model) {
           return std::ranges::count(model->parameter_names(), lower, to_lower) > 0;
         });
}

std::string unsupported_parameter(std::string_view key, const dynamics::NeuronModel& model) {
  const std::vector<std::string> keys = model.parameter_names();
  return fmt::format("the neuron parameter {} is not supported; {}", in_quotes(key),
                     is_other_nest_parameter(key) && std::ranges::count(keys, to_lower(key), to_lower) == 0
                         ? fmt::format("{} has only {}", model.name, join(keys))
                         : suggest(key, keys));
}

std::string unsupported_synapse_model(std::string_view name) {
  return fmt::format("the synapse model {} is not supported; Spikehelm has only {}", in_quotes(name),
                     join(names_of(dynamics::synapse_models())));
}

std::string unsupported_neuron_model(std::string_view name) {
  const std::vector<std::string> supported = names_of(dynamics::neuron_models());
  for (const std::string& ours : supported) {
    if (is_typing_slip(to_lower(name), ours))
      return fmt::format("unknown neuron model {}; did you mean {}?", in_quotes(name), in_quotes(ours));
  }
  return fmt::format("the neuron model {} is not supported; Spikehelm has only {}", in_quotes(name),
                     join(supported));
}

}  // namespace spikehelm
