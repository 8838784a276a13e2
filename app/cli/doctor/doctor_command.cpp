#include <future>
#include <nlohmann/json.hpp>

#include "app/cli/doctor/doctor.h"
#include "app/cli/doctor/findings.h"

namespace spikehelm::cli {
namespace {

using Json = nlohmann::ordered_json;

struct Topic {
  const char* title;
  Finding (*check)(double seconds);
};

constexpr std::array kTopics = {Topic{"Machine", check_machine}, Topic{"MPI", check_mpi},
                                Topic{"GPU", check_gpu},         Topic{"ParaView", check_paraview},
                                Topic{"OpenGL", check_opengl},   Topic{"SSH", check_ssh}};

// They run at the same time, so that the time limit holds for all together.
std::vector<Finding> run_checks(double seconds) {
  std::vector<std::future<Finding>> pending;
  pending.reserve(kTopics.size());
  for (const Topic& topic : kTopics) pending.push_back(std::async(std::launch::async, topic.check, seconds));
  std::vector<Finding> findings;
  findings.reserve(pending.size());
  for (std::future<Finding>& finding : pending) findings.push_back(finding.get());
  return findings;
}

// Findings quote other programs, whose control characters are not for the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < 0x20 || c == 0x7F; }, ' ');
  return text;
}

void print_text(const std::vector<Finding>& findings, const std::vector<std::string>& broken) {
  fmt::print("Spikehelm {}\n\n", SPIKEHELM_VERSION);
  for (size_t i = 0; i < findings.size(); ++i) {
    const Finding& finding = findings[i];
    fmt::print("{:<10}{:<9}{}\n", kTopics.at(i).title, name_of(finding.health), printable(finding.found));
    if (finding.health == Health::ok) continue;
    fmt::print("{0:<19}Cost: {1}\n{0:<19}Fix:  {2}\n", "", finding.cost, finding.remedy);
  }
  fmt::print("\n{}.\n", broken.empty() ? "Nothing is broken" : "Broken: " + join(broken));
}

void print_json(const std::vector<Finding>& findings, bool healthy) {
  Json all = {{"format", 1}, {"version", SPIKEHELM_VERSION}, {"healthy", healthy}};
  for (size_t i = 0; i < findings.size(); ++i) {
    const Finding& finding = findings[i];
    Json& json = all[to_lower(kTopics.at(i).title)];
    const auto add = [&json](const std::string& key, const Finding::Value& value) {
      std::visit([&](const auto& held) { json[key] = held; }, value);
      if (value == Finding::Value(std::string())) json[key] = nullptr;
    };
    add("status", name_of(finding.health));
    add("found", finding.found);
    add("cost", finding.cost);
    add("fix", finding.remedy);
    for (const auto& fact : finding.facts) add(fact.first, fact.second);
  }
  fmt::print("{}\n", all.dump(2, ' ', false, Json::error_handler_t::replace));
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

  const std::vector<Finding> findings = run_checks(seconds);
  std::vector<std::string> broken;
  for (size_t i = 0; i < findings.size(); ++i) {
    if (findings[i].health == Health::broken) broken.emplace_back(kTopics.at(i).title);
  }
  as_json ? print_json(findings, broken.empty()) : print_text(findings, broken);
  if (std::fflush(stdout) != 0) fail("cannot write to standard output");
  return broken.empty() ? kExitDone : kExitFailure;
}

}  // namespace spikehelm::cli
