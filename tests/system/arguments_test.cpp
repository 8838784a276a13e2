// The argument parser that all programs share.
#include <QTest>

#include "engine/base/arguments/options.h"

using namespace spikehelm;
using namespace spikehelm::cli;

namespace {

// The values that a small command takes from `line`, or else its refusal.
QString parsed(const QString& line, bool takes_rest = false) try {
  std::string folder, out, mode;
  uint32_t count = 0;
  bool force = false;
  std::vector<std::string> words, tags, rest;
  Usage usage{"tool",
              "",
              {text_option("DIR", "", "A folder", folder), text_option("--out", "FILE", "", out),
               whole_option("--count", "N", "", count, 1, 9), flag("--force", "", force),
               choice_option("--mode", "M", "", {"fast", "exact"}, "", [&](Text text) { mode = text; }),
               repeated_option("--tag", "T", "", [&](Text text) { tags.push_back(text); })}};
  if (takes_rest)
    usage.add({{.name = "WORDS", .take = [&](Text text) { rest.push_back(text); }, .repeats = true}});
  for (const QString& word : line.split(' ', Qt::SkipEmptyParts)) words.push_back(word.toStdString());
  parse_arguments(usage, words);
  return fmt::format("{}|{}|{}|{}|{}|{}|{}", folder, out, count, force, mode, join(tags), join(rest)).c_str();
} catch (const InputError& error) {
  return error.what();
}

}  // namespace

class ArgumentsTest : public QObject {
  Q_OBJECT

 private slots:
  void values_arrive_as_they_were_typed() {
    QCOMPARE(parsed("--count 2 a --count=3 --force --mode EXACT --tag [x,y] --tag -1 --out -"),
             "a|-|3|true|exact|[x,y], -1|");
    QCOMPARE(parsed("-- --force"), "--force||0|false|||");
  }

  void the_remaining_words_are_not_options() {
    QCOMPARE(parsed("--force a step --out [1,2] --", true), "a||0|true|||step, --out, [1,2], --");
    QCOMPARE(parsed("-- -a step", true), "-a||0|false|||step");
  }

  void a_refusal_names_the_option_and_the_cause() {
    QCOMPARE(parsed("a --cuont=3"), "unknown option '--cuont'; did you mean '--count'?");
    QCOMPARE(parsed("a --count 10"), "--count: expected a whole number from 1 to 9, not '10'");
    QCOMPARE(parsed("a --mode exakt"), "--mode: unknown value 'exakt'; did you mean 'exact'?");
    QCOMPARE(parsed("a --force=no"), "--force takes no value");
    for (const char* line : {"a --out", "a --out=", "a --out --force", "a --out --count=2"})
      QCOMPARE(parsed(line), "--out needs a value");
    QCOMPARE(parsed(""), "DIR is missing: A folder; usage: tool [OPTIONS] DIR");
    QCOMPARE(parsed("a b"), "unexpected 'b'; usage: tool [OPTIONS] DIR");
  }
};

QTEST_GUILESS_MAIN(ArgumentsTest)
#include "arguments_test.moc"
