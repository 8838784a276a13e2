#include <fmt/core.h>

#include "app/cli/help/subcommands.h"
#include "engine/base/arguments/help.h"
#include "engine/protocol/help/steering_help.h"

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
One grammar serves the window, \fBsteer\fR, \fB\-\-at\fR and commands.log. A TARGET or a SOURCE is an area, a
population, \fBall\fR, or a pattern with *, as in */4I, which a shell needs in quotes.
)";

constexpr const char* kClosing = R"(.SH EXIT STATUS
0 when done, 2 for bad input or a refused command, and 1 for any other failure.
.SH EXAMPLES
.nf
spikehelm run cortex \-\-ranks 4 \-\-listen \-\-out runs/live &
spikehelm view runs/live &
spikehelm steer runs/live stimulate V1 current=200 duration=200
spikehelm steer runs/live scale '*/4I' all 0.5
spikehelm steer runs/live trials 10 every=300 stimulate V1 current=100 duration=50
spikehelm steer runs/live rewind 100
spikehelm steer runs/live stop
.fi
.SH SEE ALSO
.BR mpirun (1).
The full manual and example models are in share/doc/spikehelm, under the prefix of the installation.
)";

}  // namespace

void CommandGroup::print_manual_page() const {
  fmt::print("{}", kOpening);
  run(std::vector<std::string>{"--manual"});
  fmt::print("{}", kSteering);
  for (const VerbHelp& verb : steering_help())
    fmt::print(".TP\n\\fB{}\\fR\n{}\n", to_roff(verb.usage), to_roff(verb.description));
  fmt::print("{}", kClosing);
}

}  // namespace spikehelm::cli
