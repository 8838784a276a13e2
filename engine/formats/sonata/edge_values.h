// Gives each edge of a population its weight and delay, as BMTK's PointNet does.
#pragma once

#include "engine/formats/sonata/reading.h"
#include "engine/model/synapse_list.h"

namespace spikehelm::sonata {

class EdgeValues {
 public:
  EdgeValues(Reading& reading, Elements& edges);

  // Reads the attributes of the edges that are selected now. fill() counts these edges from 0.
  void load();
  void fill(size_t edge, ListedSynapse& synapse);

  // Adds the notes and corrections that the edges so far call for.
  void finish(const std::string& population);

 private:
  // A synapse's dynamics_params.
  struct ParameterFile {
    std::string path;
    std::optional<double> weight, delay, receptor;
  };

  // Where the weight, the delay or the receptor is stated.
  struct ValueSources {
    Attribute attribute, parameter;
    std::string misnamed;  // an unused attribute that may be meant as this one
  };

  std::optional<double> value(const ValueSources& sources, size_t edge, std::optional<double> in_file);
  static std::string place(const ValueSources& sources, size_t edge, std::optional<double> in_file,
                           const ParameterFile& file);
  void check_model(size_t edge);
  const ParameterFile& file_of(size_t edge);

  Reading& reading_;
  Elements& edges_;
  Attribute model_, function_, file_name_, count_, gap_junction_;
  ValueSources weight_, delay_, receptor_;
  std::map<std::string, ParameterFile, std::less<>> files_;
  std::string accepted_model_;
  bool lacked_model_ = false, lacked_delay_ = false, multiplied_ = false, overrode_parameter_ = false;
};

}  // namespace spikehelm::sonata
