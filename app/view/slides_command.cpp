#include <QApplication>

#include "app/view/unattended.h"
#include "engine/base/arguments/options.h"
#include "engine/protocol/own_algorithm.h"
#include "ui/plot/theme.h"
#include "ui/workspaces/collectives/slides.h"

namespace spikehelm::view {
namespace {

struct Choices {
  std::string subject, theme = "light";
  std::vector<Algorithm> algorithms;
  CollectiveSpec spec;
  std::optional<uint32_t> ranks;
  std::optional<std::filesystem::path> out;
};

cli::Usage usageOf(Choices& c) {
  cli::Option subject =
      cli::text_option("NAME", "", "A collective, or the folder of a watched program", c.subject);
  subject.choices = {Names<Collective>::all.begin(), Names<Collective>::all.end()};
  cli::Option algorithm =
      cli::listed_option("--algorithm", "A", "Give it twice for two side by side",
                         {Names<Algorithm>::all.begin(), Names<Algorithm>::all.end()}, "",
                         [&](cli::Text name) { c.algorithms.push_back(parse_name<Algorithm>(name)); });
  algorithm.repeats = true;
  return {"spikehelm slides",
          "Saves an algorithm's rounds for a lecture. A watched program's own stands beside the textbook's.",
          {subject, algorithm,
           cli::text_option("--out", "FILE",
                            "Ends in .pdf for a page for each round, or .gif for an animation", c.out),
           cli::whole_option("--ranks", "R", "2 to 128 (default 8)", c.ranks, 2, ui::kMostDrawnRanks),
           cli::whole_option("--root", "R", "Default 0", c.spec.root, 0, ui::kMostDrawnRanks - 1),
           cli::whole_option("--bytes", "B", "The size of one block (default 1024)", c.spec.bytes, 1,
                             kMostBlockBytes),
           cli::whole_option("--segments", "S", "Of a pipelined broadcast (default 8)", c.spec.segments, 1,
                             ui::kMostSlides),
           cli::enum_option<Operator>("--operator", "OP", "For a reduction", c.spec.op, c.spec.op),
           cli::choice_option("--theme", "NAME", "The colours", {"light", "dark"}, "light",
                              [&](cli::Text name) { c.theme = name; })}};
}

std::vector<ui::ExperimentPtr> experimentsOf(Choices c) {
  std::vector<ui::ExperimentPtr> experiments;
  const auto& names = Names<Collective>::all;
  if (std::ranges::count(names, to_lower(c.subject)) == 0 && std::filesystem::is_directory(c.subject)) {
    if (c.ranks || c.spec != CollectiveSpec())
      refuse("a program's ranks, root and sizes are its own, so they cannot be given");
    const Recognition found = read_own_algorithm(c.subject);
    experiments.push_back(ui::programExperiment(found, "The program"));
    if (!found.collective && !c.algorithms.empty())
      refuse("{}: no textbook algorithm does the same. {}", c.subject, found.sentence());
    if (!found.collective) return experiments;
    c.spec = found.textbook();
    c.ranks = found.ranks;
    if (c.algorithms.empty()) c.algorithms = {c.spec.algorithm};
  } else {
    c.spec.collective = parse_name<Collective>(c.subject);
    if (c.algorithms.empty())
      refuse("--algorithm is missing; {} has {}", c.subject, join(algorithm_names(c.spec.collective)));
  }
  if (experiments.size() + c.algorithms.size() > 2) refuse("a slide has room for two algorithms");
  for (const Algorithm algorithm : c.algorithms) {
    c.spec.algorithm = algorithm;
    experiments.push_back(ui::scheduledExperiment(c.spec, c.ranks.value_or(8)));
  }
  return experiments;
}

}  // namespace

int slidesCommand(char* program, const std::vector<std::string>& words) {
  Choices choices;
  if (!parse_arguments(usageOf(choices), words)) return kExitDone;
  const std::vector<ui::ExperimentPtr> experiments = experimentsOf(choices);
  if (!choices.out) refuse("--out is missing: a file that ends in .pdf or .gif");
  checkPicturePath(*choices.out);
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
  int argument_count = 1;
  const QApplication application(argument_count, &program);
  ui::applyTheme(choices.theme == "light" ? ui::Look::light : ui::Look::dark);
  ui::saveSlides(experiments, *choices.out);
  return kExitDone;
}

}  // namespace spikehelm::view
