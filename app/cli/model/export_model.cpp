#include <cerrno>
#include <cstring>

#include "app/cli/model/model_commands.h"
#include "engine/formats/toml/toml_writer.h"
#include "engine/output/session/model_options.h"

namespace spikehelm::cli {
namespace {

namespace fs = std::filesystem;

std::string credit(const Model& model) {
  if (model.name != "multi-area") return "";
  std::string comment =
      "# This file is derived from the multi-area model's data, and is under their licence.\n";
  for (const char c : kMultiAreaNotice) {
    if (comment.back() == '\n') comment += "# ";
    comment += c;
  }
  return comment + "\n";
}

}  // namespace

int export_model(Words words) {
  ModelOptions options;
  std::optional<fs::path> out;
  bool force = false;
  Usage usage{"spikehelm model export", "Writes a model as TOML that gives the same spikes.",
              model_options(options)};
  usage.options.push_back({"--out", "FILE",
                           "A .toml file, with any tables beside it (default: standard output)",
                           [&](const std::string& text) {
                             out = text;
                             if (to_lower(out->extension().string()) != ".toml")
                               refuse("the name must end in .toml");
                           }});
  usage.options.push_back(flag("--force", "Overwrites existing files", force));
  if (!parse_arguments(usage, words)) return kExitDone;

  const Model model = load_model(options);
  for (const std::string& note : model.notes) fmt::print(stderr, "note: {}\n", note);
  ModelText text = write_toml_model(model, out ? std::optional(out->stem().string()) : std::nullopt);
  text.toml.insert(0, credit(model));
  if (out) {
    save_model_text(*out, text, force);
    fmt::print(stderr, "Wrote {}. Run it with: spikehelm run {}\n", out->string(), shell_word(out->string()));
  } else if (std::fwrite(text.toml.data(), 1, text.toml.size(), stdout) != text.toml.size() ||
             std::fflush(stdout) != 0) {
    fail("standard output cannot be written: {}", std::strerror(errno));
  }
  return kExitDone;
}

}  // namespace spikehelm::cli
