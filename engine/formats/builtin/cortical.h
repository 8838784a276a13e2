// What the cortical models share: the neuron and the layered circuit of Potjans and Diesmann (2014),
// Cerebral Cortex 24, and the 32 visual areas of Schmidt et al. (2018), Brain Structure and Function 223.
#pragma once

#include <array>
#include <string_view>

#include "engine/model/model.h"

namespace spikehelm::cortical {

// The excitatory and the inhibitory cells of layers 2/3, 4, 5 and 6.
enum Type : uint32_t { k23E, k23I, k4E, k4I, k5E, k5I, k6E, k6I };
constexpr std::array kTypes = {k23E, k23I, k4E, k4I, k5E, k5I, k6E, k6I};

template <class T>
using ByType = std::array<T, kTypes.size()>;

constexpr ByType<std::string_view> kTypeNames = {"23E", "23I", "4E", "4I", "5E", "5I", "6E", "6I"};
constexpr ByType<double> kCircuitNeurons = {20683, 5834, 21915, 5479, 4850, 1065, 14395, 2948};

constexpr bool is_inhibitory(Type type) { return type % 2 == 1; }

constexpr double kUnitWeightPa = 87.80849352920845;  // raises the potential by 0.15 mV at its peak
constexpr double kTauSynMs = 0.5;
constexpr double kAxonSpeedMmPerMs = 3.5;

// The synapses that give each of so many pairs this probability of having one or more, not rounded.
double synapses_for(double probability, double pairs);

// Synapses in the full microcircuit, not rounded.
double circuit_synapses(Type source, Type target);

// Mean weights and delays within one area. An inhibitory synapse is `inhibition` times as strong as an
// excitatory one.
double local_weight_pa(Type source, Type target, double inhibition);
constexpr double local_delay_ms(Type source) { return is_inhibitory(source) ? 0.75 : 1.5; }

// The mean current from synapses of one weight that together carry `rate_hz` spikes.
constexpr double mean_current_pa(double rate_hz, double weight_pa) {
  return 0.001 * kTauSynMs * rate_hz * weight_pa;
}

// Fewer and stronger synapses keep the variance of a neuron's input. This current restores its mean.
double lost_current_pa(double full_mean_pa, double indegree_scale);

// `neurons` is a whole number. Throws InputError if it is past the limit.
Population make_population(std::string name, double neurons);

struct Pathway {
  uint32_t source = 0, target = 0;
  double synapses = 0;  // a whole number
  double weight_pa = 0, weight_std_pa = 0;
  double delay_ms = 0, shortest_delay_ms = 0;
};

// Adds a projection with a fixed total number of synapses, unless that number or a population is empty.
// Weights are normal and keep their sign. Delays are normal, with half their mean as deviation.
void connect(Model& model, const Pathway& pathway);

struct Area {
  std::string_view name;
  double thousand_neurons;  // under 1 mm^2, rounded
  // A classical scaling of the distances between the areas, and so a layout, not an atlas.
  std::array<double, 3> mm;
};

// In the order of Schmidt et al., from the primary visual cortex onwards.
constexpr std::array<Area, 32> kAreas = {{
    {"V1", 198, {-21, -9, -2}},  {"V2", 157, {-14, -11, -2}}, {"VP", 172, {-5, -13, -2}},
    {"V3", 166, {-18, -1, 1}},   {"V3A", 116, {-14, 1, 3}},   {"MT", 149, {-3, -1, 2}},
    {"V4t", 145, {-3, -3, 4}},   {"V4", 159, {-5, -8, 5}},    {"VOT", 147, {4, -11, 2}},
    {"MSTd", 124, {-3, 4, 4}},   {"PIP", 124, {-13, 4, -3}},  {"PO", 124, {-17, 5, -9}},
    {"DP", 118, {-17, 6, 8}},    {"MIP", 124, {-17, 9, -8}},  {"MDP", 124, {-19, 12, -10}},
    {"VIP", 127, {-9, 11, 2}},   {"LIP", 140, {-11, 11, 7}},  {"PITv", 147, {9, -11, 2}},
    {"PITd", 147, {6, -8, 4}},   {"MSTl", 124, {3, 1, 2}},    {"CITv", 111, {15, -11, 0}},
    {"CITd", 111, {14, -8, 1}},  {"FEF", 126, {23, 26, 0}},   {"TF", 90, {6, -8, -6}},
    {"AITv", 131, {21, -9, -4}}, {"FST", 96, {10, -1, 0}},    {"7a", 122, {-10, 10, 8}},
    {"STPp", 108, {10, 2, 6}},   {"STPa", 108, {21, -2, -2}}, {"46", 89, {28, 29, -2}},
    {"AITd", 131, {24, -8, -2}}, {"TH", 73, {4, -5, -9}},
}};

std::vector<AreaPosition> area_positions();

}  // namespace spikehelm::cortical
