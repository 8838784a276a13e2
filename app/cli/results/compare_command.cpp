#include "app/cli/commands.h"
#include "engine/base/error.h"
#include "engine/output/results/comparison.h"
#include "engine/output/results/text_output.h"

namespace spikehelm::cli {

// The exit status is that of cmp and diff, so no failure may give 1.
int compare_command(Words words) try {
  constexpr int kExitDifferent = 1;
  std::string a, b;
  bool as_json = false, partial = false;
  const Usage usage{
      "spikehelm compare",
      "Says whether two runs have the same spikes (exit status 0) or not (1), and how they differ.",
      {{"A", "", "A run folder", [&](Text text) { a = text; }, {kFileNames}},
       {"B", "", "The run folder to compare it with", [&](Text text) { b = text; }, {kFileNames}},
       flag("--partial", "Takes what a killed or failed run has left", partial),
       json_flag(as_json)}};
  if (!parse_arguments(usage, words)) return kExitDone;
  const results::StoredRun run_a = results::open_run(a), run_b = results::open_run(b);
  const results::RunComparison comparison = results::compare(run_a, run_b, partial);
  results::write_text([&] {
    results::TextOutput out({}, false);
    out.print("{}", as_json ? to_json(comparison) : to_text(comparison));
    out.commit();
  });
  return comparison.verdict == results::RunComparison::Verdict::identical ? kExitDone : kExitDifferent;
} catch (const std::exception& error) {
  report_error(error);
  return kExitBadInput;
}

}  // namespace spikehelm::cli
