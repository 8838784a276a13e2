#include <unistd.h>

#include <array>
#include <iostream>

#include "app/cli/model/download.h"
#include "app/cli/model/model_commands.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

namespace spikehelm::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kUpstream =
    "https://raw.githubusercontent.com/INM-6/multi-area-model/355d94042f4fe613e5602918082f5e667695932e";

struct PinnedFile {
  std::string_view path;
  uint64_t bytes;
  std::string_view sha256;
};

// The licence comes first, so that no data lie in the folder without it.
constexpr std::array<PinnedFile, 5> kFiles = {{
    {"LICENSE.md", 16'147, "03c97a9043f3d8254400eb754f828873eb7510dd3fd02a7ceba5c963e4b21665"},
    {"figures/SchueckerSchmidt2017/K_prime_original.npy", 516'208,
     "cc970f6089dd1c997d7978c9fe6db44017cb478b7ad48e6963343d87fa9c3c58"},
    {"multiarea_model/data_multiarea/viscortex_processed_data_backup.json", 28'372,
     "074465ee137fdd94cad9c88360c83ba309954723cf55d0e8303af3777e76a042"},
    {"multiarea_model/data_multiarea/viscortex_raw_data.json", 655'274,
     "1cb430c920ea732c3b22cd26b57cffc80fd13e0808fdc9f38f3bccc411d0d2d6"},
    {"tests/fullscale_rates.json", 7'952, "7eabe2ffcbe6890f8b86d36dbd20eeff2f3a82aa3e294129024d0fd182b43e73"},
}};

struct FetchOptions {
  fs::path out = "multi-area-model";
  std::string from{kUpstream};
  bool accepted = false, force = false;
};

std::vector<PinnedFile> missing_files(const FetchOptions& options) {
  if (fs::exists(options.out) && !fs::is_directory(options.out))
    refuse("{} is not a folder", options.out.string());
  std::vector<PinnedFile> missing;
  for (const PinnedFile& file : kFiles) {
    const fs::path path = options.out / file.path;
    if (fs::is_regular_file(path) && fs::file_size(path) == file.bytes &&
        sha256(read_file(path, file.bytes)) == file.sha256) {
      continue;
    }
    if (fs::exists(path) && !options.force)
      refuse("{} differs from the pinned file; --force replaces it", path.string());
    missing.push_back(file);
  }
  return missing;
}

void get_consent(bool accepted) {
  fmt::print(stderr, "{}\n", kMultiAreaNotice);
  if (accepted) return;
  if (isatty(STDIN_FILENO) == 0)
    refuse("nothing was downloaded; add --accept-licence if you accept this licence");
  fmt::print(stderr, "Do you accept this licence? [y/N] ");
  std::string answer;
  std::getline(std::cin, answer);
  answer = to_lower(trim(answer));
  if (answer != "y" && answer != "yes") refuse("the licence was not accepted, so nothing was downloaded");
}

void fetch_file(const PinnedFile& file, const FetchOptions& options) {
  const std::string url = fmt::format("{}/{}", options.from, file.path);
  const std::string bytes = download(url, file.bytes);
  if (const std::string found = sha256(bytes); found != file.sha256) {
    fail("{}: the SHA-256 checksum is {}, not {}, so the file was not saved", url, found, file.sha256);
  }
  const fs::path path = options.out / file.path;
  fs::create_directories(path.parent_path());
  write_file(path, bytes);
  fmt::print(stderr, "{}: {}, checksum verified\n", file.path, format_bytes(file.bytes));
}

void check_model_name(Text text) {
  if (to_lower(text) != "multi-area") refuse("only multi-area has data to fetch, not {}", in_quotes(text));
}

std::string base_address(std::string url) {
  if (!url.starts_with("https://") && !url.starts_with("http://")) {
    refuse("expected an address that starts with https:// or http://, not {}", in_quotes(url));
  }
  if (url.ends_with('/')) url.pop_back();
  return url;
}

}  // namespace

int fetch_model(Words words) {
  FetchOptions options;
  const Usage usage{
      "spikehelm model fetch",
      "Downloads the data of the multi-area model, and verifies their checksums.",
      {{"MODEL", "", "multi-area", check_model_name, {"multi-area"}},
       {"--out", "DIR", "The folder for the files (default multi-area-model)",
        [&](Text text) {
          if (text.empty()) refuse("the name is empty");
          options.out = text;
        }},
       flag("--accept-licence", "Accepts CC BY-NC-SA 4.0 without being asked", options.accepted),
       {"--from", "URL", "A mirror of the upstream repository's root",
        [&](Text text) { options.from = base_address(text); }},
       flag("--force", "Replaces files that differ from the pinned ones", options.force)}};
  if (!parse_arguments(usage, words)) return kExitDone;

  const std::vector<PinnedFile> missing = missing_files(options);
  if (!missing.empty()) get_consent(options.accepted);
  for (const PinnedFile& file : missing) fetch_file(file, options);
  fmt::print("All {} files are in place and verified. Run the model with:\n", kFiles.size());
  fmt::print("  spikehelm run multi-area --data {} --scale 0.01 --indegree-scale 0.01\n",
             shell_word(options.out.string()));
  return kExitDone;
}

}  // namespace spikehelm::cli
