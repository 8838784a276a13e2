// Damaged commands, scripts and telemetry may be refused, and nothing worse. Run it under the sanitizers too.
#include <QtTest/QTest>
#include <random>

#include "engine/protocol/columns.h"
#include "engine/protocol/command.h"
#include "engine/protocol/message.h"
#include "engine/protocol/script.h"

using namespace spikehelm;

namespace {

std::string mutate(std::string text, std::mt19937& random) {
  const std::vector<std::string> tokens = {
      "\"", "\\", "=", " ", ":", "-", "1e308", "nan", "\xFF\xFF\xFF\xFF", std::string(1, '\0')};
  for (size_t edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
    const size_t at = random() % text.size();
    switch (random() % 4) {
      case 0:
        text[at] = char(random());
        break;
      case 1:
        text.erase(at, 1 + random() % 8);
        break;
      case 2:
        text.insert(at, text.substr(random() % text.size(), random() % 12));
        break;
      default:
        text.insert(at, tokens[random() % tokens.size()]);
    }
  }
  return text;
}

// Both outcomes have to occur, or the mutations would test only one path.
template <class Read>
bool takes_some_and_refuses_others(const std::vector<std::string>& samples, Read read) {
  const int rounds = qEnvironmentVariableIsSet("SPIKEHELM_FUZZ_ROUNDS")
                         ? qEnvironmentVariableIntValue("SPIKEHELM_FUZZ_ROUNDS")
                         : 10'000;
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < rounds; ++round) {
    try {
      read(mutate(samples[random() % samples.size()], random));
    } catch (const InputError&) {
      ++refused;
    }
  }
  return refused > 0 && refused < rounds;
}

}  // namespace

class CommandFuzzTest : public QObject {
  Q_OBJECT

 private slots:
  void commands() {
    const std::vector<std::string> samples = {
        "10:stimulate V1 current=200 duration=200",
        "0:step 1.5",
        "1:set */4I I_e=100 V_th=model",
        "1:scale all V1 0.5",
        "1:silence V1 duration=5",
        "1:trials 20 every=300 stimulate \"a b\" current=5 frequency=40",
        "1:trials 2 every=1 set V1 V_m=-60",
        "2.5:speed max",
        "7:stimulate \"a \\\"b\" rate=9000 weight=-3 duration=1",
        "1e3:rebalance knapsack force",
        "4:memory-level procedural",
        "5:exchange p2p",
        "6:balance auto sfc interval=20 threshold=1.2",
        "8:slow-rank 1 2.5",
        "9:cost counts",
        "1:probe V1/4E 7 off",
        "1:alarm rate=50 action=stop window=5",
        "3:collective reduce algorithm=ring root=1 bytes=64 operator=max"};
    QVERIFY(takes_some_and_refuses_others(samples, [](const std::string& text) {
      const Command command = parse_command(parse_timed_command(text, "", "").command);
      if (command.is("stimulate")) to_text(stimulus_of(command));
      if (command.is("set")) assignments_of(command);
      if (command.is("trials")) parse_command(command.text("command"));
      if (command.is("balance")) to_text(balance_of(command));
      if (command.is("alarm")) to_text(alarm_of(command));
      if (command.is("collective")) to_text(collective_of(command));
    }));
  }

  void telemetry() {
    RunInfo run{"m"};
    run.ranks = 2;
    Frame frame;
    frame.ranks.resize(2);
    frame.traffic = {{0, 1, 5, 800, 100}};
    frame.outcomes = {{"steer", 1, "pause"}};
    run.bin_ms = 2;
    QVERIFY(takes_some_and_refuses_others({encode_columns(to_columns(frame))}, [&](const std::string& bytes) {
      check_consistent(from_columns<Frame>(decode_columns(bytes)), run);
    }));
  }
};

QTEST_GUILESS_MAIN(CommandFuzzTest)
#include "command_fuzz_test.moc"
