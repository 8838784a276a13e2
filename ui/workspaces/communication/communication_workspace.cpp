#include "ui/workspaces/communication/communication_workspace.h"

#include "ui/workspaces/communication/engine_traffic.h"
#include "ui/workspaces/communication/program_traffic.h"

namespace spikehelm::ui {

CommunicationWorkspace::CommunicationWorkspace(Session& session)
    : RunPageWorkspace(session, {"ranks"}, [&session](bool is_program) {
        return is_program ? makeProgramTraffic(session) : new EngineTraffic(session);
      }) {}

}  // namespace spikehelm::ui
