#include <fmt/core.h>

#include "app/cli/help/help_text.h"
#include "engine/base/text.h"
#include "engine/protocol/verbs.h"

namespace spikehelm::cli {
namespace {

constexpr const char* kOpening = R"(.TH SPIKEHELM 1 "" "Spikehelm )" SPIKEHELM_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
spikehelm \- watch and steer a distributed spiking-network simulation
.SH SYNOPSIS
.B spikehelm
.RB [ \-\-tour ]
.br
.B spikehelm
.I COMMAND
.RI [ ARGUMENTS ]
.br
.B spikehelm
.BR \-\-help " | " \-\-version
.SH DESCRIPTION
Spikehelm simulates spiking networks on MPI ranks, and lets a window watch and steer them through ParaView Catalyst.
With no command, it opens the window on a live cortex.
With no display, it runs a short tour instead, and saves a picture of the window.
.PP
The window, steering and \fB\-\-listen\fR need the desktop part: the programs spikehelm\-view, spikehelm\-steer and
spikehelm\-relay, which \fBspikehelm\fR starts by itself.
.SH COMMANDS
)";

constexpr const char* kSteering = R"(.SH STEERING COMMANDS
One grammar serves the window, \fBsteer\fR, \fB\-\-at\fR and commands.log. A TARGET is an area or a population.
)";

constexpr const char* kClosing = R"(.SH EXIT STATUS
0 when done, 2 for bad input or a refused command, and 1 for any other failure.
.SH EXAMPLES
.nf
spikehelm run cortex \-\-ranks 4 \-\-listen \-\-out runs/live &
spikehelm view runs/live &
spikehelm steer runs/live stimulate V1 current=200 duration=200
spikehelm steer runs/live stop
.fi
.SH SEE ALSO
.BR mpirun (1).
The full manual and example models are in share/doc/spikehelm, under the prefix of the installation.
)";

// Text that roff prints as it is.
std::string escaped(std::string_view text) {
  std::string out = "\\&";
  for (const char c : text) {
    out += c == '\\'   ? "\\e"
           : c == '-'  ? "\\-"
           : c == '"'  ? "\\(dq"
           : c == '\'' ? "\\(aq"
                       : std::string(1, c);
  }
  return out;
}

std::string section(const std::vector<std::string>& command, const std::string& arguments,
                    const std::string& summary) {
  const HelpText help = ask_for_help(command);
  std::string page = ".SS " + escaped(trim("spikehelm " + join(command, " ") + " " + arguments)) + '\n';
  if (help.prose.empty())
    page += escaped(summary + ". It needs the desktop part, whose --help says more.") + '\n';
  for (const std::string& line : help.prose)
    page += escaped(line) + (line.ends_with('.') || line.ends_with(',') ? "\n" : "\n.br\n");
  for (const HelpRow& row : help.rows) {
    page += row.is_option()
                ? fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n", escaped(row.name()), escaped(row.value()))
                : fmt::format(".TP\n\\fI{}\\fR\n", escaped(row.term));
    page += escaped(row.description) + '\n';
  }
  return page;
}

}  // namespace

std::string manual_page(std::span<const Subcommand> commands) {
  std::string page = kOpening;
  for (const Subcommand& command : commands) {
    const std::vector<std::string> branches = branches_of(command);
    if (branches.empty()) page += section({command.name}, command.arguments, command.summary);
    for (const std::string& branch : branches) {
      page += section({command.name, branch}, command.arguments.substr(command.arguments.find(' ') + 1),
                      command.summary);
    }
  }
  page += kSteering;
  page += ".PP\n";
  for (const std::string& verb : steering_verbs())
    page += fmt::format(".in +4\n.ti -4\n\\fB{}\\fR{}\n.in -4\n", escaped(verb),
                        escaped(steering_usage(verb).substr(verb.size())));
  return page + kClosing;
}

}  // namespace spikehelm::cli
