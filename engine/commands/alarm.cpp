#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void alarm(Simulation& simulation, const Command& command, Job& /*job*/) {
  const command::Alarm setting = alarm_of(command);
  if (setting.action == AlarmAction::pause && !simulation.config().listen)
    refuse("nothing could resume the run; start it with --listen, or choose action=stop");
  simulation.controller().set_alarm(setting);
}

}  // namespace spikehelm::commands
