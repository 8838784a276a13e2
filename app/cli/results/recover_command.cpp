#include "app/cli/commands.h"
#include "engine/base/error.h"
#include "engine/output/results/recovery.h"

namespace spikehelm::cli {

int recover_command(Words words) {
  std::filesystem::path folder;
  const Usage usage{"spikehelm recover",
                    "Writes the spike and voltage files of a killed or damaged run afresh, from its "
                    "journal,\nand completes its branches.",
                    {text_option("DIR", "", "A run folder", folder)}};
  if (parse_arguments(usage, words)) fmt::print("{}\n", results::recover_run(folder));
  return kExitDone;
}

}  // namespace spikehelm::cli
