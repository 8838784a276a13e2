#include "app/relay/self_check.h"

#include <unistd.h>
#include <vtkPVVersion.h>
#include <vtkPythonInterpreter.h>

#include "catalyst/relay/pipeline_process.h"
#include "engine/base/error.h"

namespace spikehelm {

int check_catalyst() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  fmt::print("paraview={}\n", PARAVIEW_VERSION_FULL);
  start_catalyst();
  fmt::print("catalyst=started\n");
  vtkPythonInterpreter::Initialize();
  const int error = vtkPythonInterpreter::RunSimpleString(
      "import os, platform, paraview.catalyst, paraview.simple\n"
      "os.write(1, f'python={platform.python_version()}\\n'.encode())\n");
  _exit(error == 0 ? kExitDone : kExitFailure);  // nothing was made that needs finalising
}

}  // namespace spikehelm
