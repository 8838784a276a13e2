#include <QtTest/QTest>
#include <cmath>
#include <numeric>
#include <random>

#include "engine/protocol/columns.h"
#include "engine/protocol/command.h"
#include "engine/protocol/recording.h"
#include "engine/protocol/script.h"
#include "engine/simulation/pacer.h"
#include "tests/support/program.h"

using namespace spikehelm;

namespace {

QString refusal_of(const std::string& text) {
  try {
    parse_command(text);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

// The command as its schema spells it, with all defaults written out.
std::string spelled_out(const Command& command) {
  for (const Form& form : command.verb().forms) {
    std::string text = command.verb().name;
    size_t used = 0;
    bool whole = true;
    for (const Argument& argument : form) {
      whole = whole && (argument.optional || command.has(argument.name));
      if (!command.has(argument.name)) continue;
      ++used;
      text += fmt::format(" {}{}", argument.keyed ? argument.name + '=' : "",
                          quote_word(command.text(argument.name)));
    }
    if (whole && used == command.values().size()) return text;
  }
  return "";
}

}  // namespace

class ProtocolTest : public QObject {
  Q_OBJECT

 private slots:
  void refusals_name_the_cause() {
    QVERIFY(refusal_of("rebalanse").contains("did you mean 'rebalance'"));
    QVERIFY(refusal_of("stimulate V1 curent=1 duration=2").contains("did you mean 'current'"));
    QVERIFY(refusal_of("stimulate V1 current=nan duration=2").contains("current must be a number"));
    QVERIFY(refusal_of("stimulate V1 duration=1").contains("usage"));
    QVERIFY(refusal_of("memory-level 4").contains("unknown memory level"));
    QVERIFY(refusal_of("step -1").contains("must be from"));
    QVERIFY(refusal_of("pause\nresume").contains("one line"));
  }

  void each_form_of_a_verb_gives_its_own_arguments_and_defaults() {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"REBALANCE", "rebalance knapsack"},
        {"rebalance Force", "rebalance knapsack force"},
        {"rebalance sfc preview", "rebalance sfc preview"},
        {"rebalance undo", "rebalance undo"},
        {"balance auto threshold=1.50", "balance auto knapsack interval=50 threshold=1.5"},
        {"alarm window=5 rate=1e1", "alarm rate=10 action=mark window=5"},
        {"probe off", "probe off"},
        {"probe off 3 off", "probe off 3 off"},
        {"speed MAX", "speed max"},
        {"stimulate a=b duration=2 weight=-1 rate=3", "stimulate a=b rate=3 weight=-1 duration=2"},
        {"collective reduce algorithm=binomial",
         "collective reduce algorithm=binomial root=0 bytes=1024 operator=sum segments=8"}};
    for (const auto& [text, meant] : cases) QCOMPARE(spelled_out(parse_command(text)), meant);
    QVERIFY(refusal_of("rebalance knapsak force").contains("did you mean 'knapsack'"));
    QVERIFY(refusal_of("rebalance sfc undo").contains("unknown mode"));
    QVERIFY(refusal_of("stimulate V1 current=1 rate=2 duration=3").contains("usage"));
    QVERIFY(refusal_of("alarm rate=1 rate=2").contains("given twice"));
    QVERIFY(refusal_of("pause now").contains("takes no arguments"));
    QVERIFY(!refusal_of("collective broadcast algorithm=bruck").isEmpty());
  }

  void any_text_is_refused_or_survives_a_round_trip() {
    const std::vector<std::string> pieces = {"stimulate ", "step ", "speed ",  "rebalance ", "memory-level ",
                                             "current=",   "rate=", "weight=", " duration=", "force",
                                             "max",        "\"",    "\\",      " ",          "1",
                                             "2.5",        "-",     "e9",      "V1 ",        "\xC3\xA9",
                                             "="};
    std::mt19937 random(1);
    int parsed = 0;
    for (int trial = 0; trial < 20'000; ++trial) {
      std::string text;
      for (size_t n = 1 + random() % 6; n > 0; --n) text += pieces[random() % pieces.size()];
      if (refusal_of(text).isEmpty()) {
        ++parsed;
        const Command command = parse_command(text), again = parse_command(spelled_out(command));
        QCOMPARE(again.verb().name, command.verb().name);
        QVERIFY(again.values() == command.values());
      }
      const Command stimulus = parse_command(to_text(command::Stimulate{text, 1, 2}));
      QCOMPARE(stimulus_of(stimulus).target, text);
    }
    QVERIFY(parsed > 100);
  }

  void a_probe_keeps_every_digit_of_an_id() {
    const std::string text = "probe v1 18446744073709551615";
    QCOMPARE(parse_command(text).whole_number("id"), ~uint64_t{0});
    QVERIFY(refusal_of("probe v1 18446744073709551616").contains("the id must be"));
    for (const char* words : {"probe v1 1 variable=w off", "probe v1 1 OFF variable=w"})
      QVERIFY(parse_command(words).has("off") && parse_command(words).text("variable") == "w");
    QVERIFY(refusal_of("probe v1 1 off off").contains("usage"));
    QVERIFY(refusal_of("probe v1 1.5").contains("whole number"));
  }

  void whole_numbers_of_every_length_survive_encoding() {
    std::mt19937_64 random(4);
    for (int bits = 1; bits <= 64; ++bits) {
      std::vector<uint64_t> cells = {0, ~uint64_t{0} >> (64 - bits)};
      while (cells.size() < 200) cells.push_back(random() >> (64 - bits) >> random() % bits);
      const Columns columns = {{"a", cells}, {"b", std::vector<uint64_t>()}};
      QVERIFY(decode_columns(encode_columns(columns)) == columns);
    }
    QCOMPARE(encode_columns({{"a", std::vector<uint64_t>{127, 300}}}), std::string("\1a\0\2\x7F\xAC\2", 7));
  }

  void a_script_reads_the_same_however_it_was_saved() {
    const QTemporaryDir folder;
    const QString text = "# spikehelm commands 1\n\n10:pause\n 20.5 : stimulate é current=1 duration=2";
    const QByteArray utf16("\xFF\xFE" +
                           QByteArray(reinterpret_cast<const char*>(text.utf16()), 2 * text.size()));
    const std::vector<QByteArray> saved = {text.toUtf8(),
                                           "\xEF\xBB\xBF" + text.toUtf8().replace("\n", "\r\n"),
                                           text.toLatin1().replace("\n", "\r"), utf16};
    for (const QByteArray& bytes : saved) {
      const auto script = read_script(test::save(folder.filePath("log"), bytes).toStdString());
      QCOMPARE(script.size(), 2UL);
      QCOMPARE(script[1].time_ms, 20.5);
      QCOMPARE(script[1].command, std::string("stimulate é current=1 duration=2"));
    }
  }

  void a_recording_opens_up_to_its_last_whole_frame_and_damage_is_noticed() {
    RunInfo run{"m"};
    run.ranks = 1;
    run.dt_ms = run.bin_ms = 1;
    Frame frame;
    frame.ranks.resize(1);
    frame.spike_digest = ~uint64_t{0};
    const std::string one = encode_message(frame);
    const std::string whole = std::string(kRecordingHeader) + encode_message(run) + one + one;
    const QTemporaryDir folder;
    const auto frames_in = [&](const std::string& bytes) {
      RecordingReader reader(
          test::save(folder.filePath("rec"), QByteArray::fromStdString(bytes)).toStdString());
      int count = 0;
      while (const std::optional<Frame> read = reader.next())
        count += read->spike_digest == frame.spike_digest ? 1 : 0;
      return count;
    };
    QCOMPARE(frames_in(whole), 2);
    for (size_t cut = 1; cut <= one.size(); cut += 7)
      QCOMPARE(frames_in(whole.substr(0, whole.size() - cut)), 1);
    std::string damaged = whole;
    damaged[damaged.size() - 20] ^= 1;
    QVERIFY_THROWS_EXCEPTION(InputError, frames_in(damaged));
  }

  void the_pacer_grants_what_the_speed_limit_allows() {
    for (const double factor : {1e-3, 0.25}) {
      Pacer pacer(2, 0.1);
      pacer.set_limit(factor, 0);
      double clock = 0, steps = 0;
      while (clock < 10) {
        clock += std::min(pacer.wait_s(clock), 0.04) + 1e-6;
        const uint32_t granted = pacer.grant(clock, 5);
        QVERIFY(granted <= 5);
        pacer.observe(granted, granted * 1e-5);
        clock += granted * 1e-5;
        steps += granted;
      }
      QVERIFY(std::abs(steps * 1e-4 / clock / factor - 1) < 0.03);
    }
  }
};

QTEST_GUILESS_MAIN(ProtocolTest)
#include "protocol_test.moc"
