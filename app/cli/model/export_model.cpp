#include <cerrno>
#include <cstring>

#include "app/cli/model/model_commands.h"
#include "app/cli/model/model_options.h"
#include "engine/base/files.h"
#include "engine/base/run_files.h"
#include "engine/formats/toml/toml_writer.h"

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

void save(const fs::path& out, const ModelText& text, bool force) {
  std::vector<std::pair<fs::path, std::string_view>> files;
  files.reserve(text.tables.size() + 1);
  for (const ModelText::Table& table : text.tables)
    files.emplace_back(out.parent_path() / table.name, table.text);
  files.emplace_back(out, text.toml);  // last, so that it never names a table that is not there
  for (const auto& [path, bytes] : files) {
    refuse_run_file(path);
    if (fs::is_directory(path)) refuse("{} is a folder", path.string());
    if (!force && fs::exists(fs::symlink_status(path)))
      refuse("{} exists; --force overwrites it", path.string());
  }
  if (out.has_parent_path()) fs::create_directories(out.parent_path());
  for (const auto& [path, bytes] : files) write_file(path, bytes);
  fmt::print(stderr, "Wrote {}. Run it with: spikehelm run {}\n", out.string(), shell_word(out.string()));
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
    save(*out, text, force);
  } else if (std::fwrite(text.toml.data(), 1, text.toml.size(), stdout) != text.toml.size() ||
             std::fflush(stdout) != 0) {
    fail("standard output cannot be written: {}", std::strerror(errno));
  }
  return kExitDone;
}

}  // namespace spikehelm::cli
