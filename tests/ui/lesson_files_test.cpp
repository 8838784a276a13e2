// Lessons as a lecturer writes them.
#include <QStringEncoder>
#include <QTemporaryDir>
#include <QtTest/QTest>
#include <random>

#include "tests/support/program.h"
#include "ui/workspaces/collectives/lesson_file.h"

using namespace spikehelm;
using namespace spikehelm::ui;

class LessonFilesTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

  LessonFile read(const QByteArray& bytes) {
    return readLessonFile(test::save(folder_.filePath("mine.toml"), bytes).toStdString());
  }

  QString refusal(const QByteArray& bytes) try {
    read(bytes);
    return {};
  } catch (const InputError& error) {
    return error.what();
  }

  static QByteArray source(int number) { return builtInLessonSources().at(number - 1).text; }

 private slots:
  void textIsFilledIn() {
    const NamedValues values{{{"a.n", 4}, {"a.s", 1.5e-6}, {"ranks", 8}}, {{"a.w", "<b>word</b>"}}};
    const auto filled = [&](const char* words) { return LessonText{words, "here"}.filled(values); };
    QCOMPARE(filled("{a.n:round}, {a.n - 3 : round}\n and {1 - a.n}"), "4 rounds, 1 round and −3");
    QCOMPARE(filled("{a.s:seconds} {a.n * 512:bytes} {1 / a.n:percent} {a.w} {{x}}"),
             "1.5 µs 2.0 KiB 25% <b>word</b> {x}");
    QCOMPARE(filled("{ranks > 4 ? ceil(log2(ranks)) : 0} {ranks > 4 ? 1 : 2:hop}"), "3 1 hop");
    QCOMPARE((LessonText{"bytes={ranks * 1024}"}.filledPlainly(values)), "bytes=8192");
    for (const char* bad : {"{", "}", "{}", "{a.m}", "{1 / 0}", "{a.n +}", "{a.w + 1}", "{a.n = 1}"})
      QVERIFY_THROWS_EXCEPTION(InputError, filled(bad));
  }

  void aCopyReadsTheSameHoweverItIsSaved() {
    QCOMPARE(builtInLessons().size(), size_t{11});
    const NamedValues values = valuesBeforeRun(16, 1e-3);
    const QByteArray windows = source(1).replace("\n", "\r\n");
    const QByteArray wide =
        QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(QString::fromUtf8(windows));
    for (const QByteArray& bytes : {source(1), QByteArray("\xef\xbb\xbf" + windows), wide}) {
      const LessonFile copy = read(bytes);
      QCOMPARE(copy.story.filled(values), builtInLessons()[0].story.filled(values));
      QCOMPARE(copy.moral.text, builtInLessons()[0].moral.text);
    }
  }

  void aFolderIsACourse() {
    const QTemporaryDir course;
    QVERIFY_THROWS_EXCEPTION(InputError, readCourse(course.path().toStdString()));
    test::save(course.filePath("10.TOML"), source(1));
    test::save(course.filePath("2.toml"), source(3));
    test::save(course.filePath("._2.toml"), "what macOS leaves in an archive");
    const std::vector<LessonFile> lessons = readCourse(course.path().toStdString());
    QCOMPARE(lessons.size(), size_t{2});
    QCOMPARE(lessons[0].title, builtInLessons()[2].title);
  }

  void aMistakeIsRefusedWithItsLineAndCause() {
    const std::vector<std::tuple<int, const char*, const char*, const char*>> cases = {
        {1, "{tree.messages", "{tree.mesages", "did you mean 'tree.messages'"},
        {1, "all {ranks}", "all {tree.rounds}", "'tree.rounds' is not known here"},
        {1, "== 1", "== (1", "is no formula"},
        {1, "algorithm=linear", "algorithm=bruck", "bruck is no algorithm for broadcast"},
        {1, "collective broadcast algorithm=linear", "stop", "but not stop"},
        {1, "name = \"tree\"", "name = \"linear\"", "two runs are called"},
        {1, "name = \"tree\"", "name = \"a-tree\"", "letters, digits"},
        {1, "run = \"tree\"", "run = \"oak\"", "no run is called 'oak'"},
        {1, "format = 1", "format = 2", "format 1"},
        {1, "moral =", "morale =", "did you mean 'moral'"},
        {1, "question =", "# question =", "needs the key 'question'"},
        {9, "nodes = 64", "nodes = 63", "no hypercube of 63 nodes"},
        {9, "nodes = 64", "nodes = 4096", "256"}};
    for (const auto& [number, from, to, cause] : cases) {
      const QString words = refusal(source(number).replace(from, to));
      QVERIFY2(words.contains("mine.toml: line ") && words.contains(cause), qPrintable(to + (": " + words)));
    }
    QVERIFY(refusal(source(1) + QByteArray(1 << 16, '#')).contains("mine.toml"));
  }

  void damagedFilesAreRefusedOrRead() {
    std::mt19937 random(11);
    int refused = 0;
    for (int trial = 0; trial < 400; ++trial) {
      QByteArray bytes = source(1 + trial % 11);
      bytes[static_cast<qsizetype>(random() % bytes.size())] = "{}:?\"[=.(\n0x"[random() % 12];
      const QString words = refusal(bytes);
      QVERIFY2(words.isEmpty() || words.contains("mine.toml"), qPrintable(words));
      refused += words.isEmpty() ? 0 : 1;
    }
    QVERIFY(refused > 50 && refused < 400);
  }
};

QTEST_GUILESS_MAIN(LessonFilesTest)
#include "lesson_files_test.moc"
