// The model's values with a frame's edits applied, and the commands that change them.
#pragma once

#include <map>

#include "ui/plot/table.h"
#include "ui/workspaces/experiment/groups.h"

namespace spikehelm::ui::experiment {

// One quantity over the members of a group.
struct Value {
  double mean = 0;
  size_t members = 0;  // 0 if the group does not have the quantity
  bool varies = false, edited = false;

  void add(double value, bool is_edited);
};

class EditedModel {
 public:
  EditedModel(const RunInfo& run, std::vector<EditInForce> edits);

  const RunInfo& run() const { return run_; }
  bool isOf(const std::vector<EditInForce>& edits) const;

  double factor(size_t projection) const { return factors_[projection]; }
  Value factor(const Group& source, const Group& target) const;
  Value drive(const Group& target) const;
  Value parameter(const Group& target, const std::string& name) const;
  Value silence(const Group& target) const;  // 1 for a silent population, and otherwise 0
  bool hasEditedNeurons(const Group& group) const;
  int64_t editedValues() const;  // as many as table() has rows

  // The commands that give the model's values back and end all silences. Empty if nothing is edited.
  std::vector<std::string> resetCommands() const;

  Table table() const;  // a row for each projection, drive, parameter and silence that is edited

 private:
  void apply(const EditInForce& edit);

  const RunInfo& run_;
  std::vector<EditInForce> edits_;
  std::vector<double> factors_, drives_;                      // by projection, and by population
  std::vector<std::optional<double>> values_, silent_until_;  // by parameter, and by population
};

// These leave out the names that the engine would refuse, as they have no such synapse or input.
std::vector<std::string> scaleCommands(const RunInfo& run, const Group& source, const Group& target,
                                       double factor);
std::vector<std::string> driveCommands(const RunInfo& run, const Group& target, double factor);

std::vector<std::string> setCommands(const RunInfo& run, const Group& target, const std::string& parameter,
                                     std::optional<double> value);  // no value restores the model's
std::vector<std::string> silenceCommands(const RunInfo& run, const Group& target, bool silent);

}  // namespace spikehelm::ui::experiment
