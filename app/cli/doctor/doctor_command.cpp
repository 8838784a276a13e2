#include <future>

#include "app/cli/commands.h"
#include "app/cli/doctor/findings.h"

namespace spikehelm::cli {
namespace {

struct Topic {
  const char* title;
  Finding (*check)(double seconds, Facts& facts);
  Facts facts;
  std::shared_future<Finding> finding;
};

// Findings quote other programs, whose control characters are not for the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < 0x20 || c == 0x7F; }, ' ');
  return text;
}

void print_text(const std::vector<Topic>& topics, const std::vector<std::string>& broken) {
  fmt::print("Spikehelm {}\n\n", SPIKEHELM_VERSION);
  for (const Topic& topic : topics) {
    const Finding& finding = topic.finding.get();
    fmt::print("{:<10}{:<9}{}\n", topic.title, name_of(finding.health), printable(finding.found));
    if (finding.health == Health::ok) continue;
    fmt::print("{0:<19}Cost: {1}\n{0:<19}Fix:  {2}\n", "", finding.cost, finding.remedy);
  }
  fmt::print("\n{}.\n", broken.empty() ? "Nothing is broken" : "Broken: " + join(broken));
}

void print_json(const std::vector<Topic>& topics, bool healthy) {
  Facts all = {{"format", 1}, {"version", SPIKEHELM_VERSION}, {"healthy", healthy}};
  for (const Topic& topic : topics) {
    const auto& [health, found, cost, remedy] = topic.finding.get();
    Facts json = {{"status", name_of(health)}, {"found", found}, {"cost", cost}, {"fix", remedy}};
    json.update(topic.facts);
    std::replace(json.begin(), json.end(), Facts(""), Facts(nullptr));
    all[to_lower(topic.title)] = json;
  }
  fmt::print("{}\n", all.dump(2, ' ', false, Facts::error_handler_t::replace));
}

}  // namespace

int doctor_command(Words words) {
  double seconds = 30;
  bool as_json = false;
  const Usage usage{
      "spikehelm doctor",
      "Tries MPI, the GPU, ParaView, OpenGL and ssh, and says what is missing and how to get it.\n"
      "The exit status is 1 if something is broken, and 0 if only optional parts are missing.",
      {number_option("--timeout", "SECONDS", "The longest wait for an answer (default 30)", seconds, 0.1,
                     3600),
       json_flag(as_json)}};
  if (!parse_arguments(usage, words)) return kExitDone;

  std::vector<Topic> topics = {{"Machine", check_machine},   {"MPI", check_mpi},       {"GPU", check_gpu},
                               {"ParaView", check_paraview}, {"OpenGL", check_opengl}, {"SSH", check_ssh}};
  // They run at the same time, so that the time limit holds for all together.
  for (Topic& topic : topics)
    topic.finding = std::async(std::launch::async, topic.check, seconds, std::ref(topic.facts));
  std::vector<std::string> broken;
  for (const Topic& topic : topics) {
    if (topic.finding.get().health == Health::broken) broken.emplace_back(topic.title);
  }
  as_json ? print_json(topics, broken.empty()) : print_text(topics, broken);
  if (std::fflush(stdout) != 0) fail("cannot write to standard output");
  return broken.empty() ? kExitDone : kExitFailure;
}

}  // namespace spikehelm::cli
