#include <QRegularExpression>
#include <QtTest/QTest>

#include "tests/support/program.h"

using namespace spikehelm::test;

class CompiledKernelsTest : public QObject {
  Q_OBJECT

 private slots:
  // An operation with an explicit rounding, as in add.rn.f32, is never fused later either.
  void the_arithmetic_is_neither_contracted_nor_approximate() {
    const QString ptx = contents(PTX_FILE);
    QVERIFY(ptx.contains("mul.rn.f32") && ptx.contains("add.rn.f32"));
    const QRegularExpression loose(
        "\\b(fma|mad)(\\.\\w+)*\\.f(32|64)|\\.approx|\\.ftz|\\bdiv\\.full|\\b(add|sub|mul)\\.f(32|64)");
    QCOMPARE(loose.match(ptx).captured(), QString());
  }

  void the_kernels_carry_their_lines_for_the_sanitizer() {
    const QString ptx = contents(PTX_FILE);
    QVERIFY(ptx.contains("\t.loc\t") && ptx.contains(QRegularExpression("\\.file.*kernels/deliver\\.h")));
  }

  void no_kernel_of_ours_spills_registers() {
    const QTemporaryDir folder;
    for (const char* architecture : {"sm_80", "sm_90"}) {
      QProcess assembler;
      assembler.start(
          PTXAS, {"-v", "--fmad=false", "-arch", architecture, PTX_FILE, "-o", folder.filePath("cubin")});
      const Finished finished = wait_for(assembler);
      QCOMPARE(finished.status, 0);
      const QRegularExpression entry("properties for (\\w*run_kernel\\w*)\\s+\\d+ bytes stack frame, (.*)");
      int kernels = 0;
      for (const QRegularExpressionMatch& match : entry.globalMatch(finished.err)) {
        QVERIFY2(match.captured(2) == "0 bytes spill stores, 0 bytes spill loads",
                 qPrintable(match.captured()));
        ++kernels;
      }
      QCOMPARE(kernels, contents(PTX_FILE).count(".entry _ZN9spikehelm4cuda10run_kernel"));
      QVERIFY(kernels > 10);

      // Two blocks of the current-based neurons must fit in a multiprocessor's 65,536 registers.
      const QRegularExpression first_family(
          "properties for \\w*UpdateILj0E\\w*\\s.*\\s.*Used (\\d+) registers");
      int updates = 0;
      for (const QRegularExpressionMatch& match : first_family.globalMatch(finished.err)) {
        QVERIFY2(match.captured(1).toInt() <= 128, qPrintable(match.captured()));
        ++updates;
      }
      QCOMPARE(updates, 2);
    }
  }
};

QTEST_GUILESS_MAIN(CompiledKernelsTest)
#include "compiled_kernels_test.moc"
