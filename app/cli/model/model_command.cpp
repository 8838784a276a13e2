#include "app/cli/commands.h"
#include "app/cli/model/subcommands.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm::cli {

int model_command(Words words) {
  if (words.empty()) refuse("'export' or 'fetch' is missing. See 'spikehelm model --help'");
  if (words[0] == "export") return export_model(words.subspan(1));
  if (words[0] == "fetch") return fetch_model(words.subspan(1));
  if (words[0] != "--help" && words[0] != "-h") {
    refuse("unknown command {}; {}", in_quotes(words[0]),
           suggest(words[0], std::vector<std::string>{"export", "fetch"}));
  }
  fmt::print(
      "  spikehelm model export MODEL      Writes a model as TOML to edit\n"
      "  spikehelm model fetch multi-area  Downloads the data of the multi-area model\n\n"
      "Each takes --help.\n");
  return kExitDone;
}

}  // namespace spikehelm::cli
