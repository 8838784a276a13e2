#!/usr/bin/env bash
# Uses an installed Spikehelm as a newcomer would, with no display and no checkout.
# usage: installed_use.sh engine|desktop PREFIX FOLDER, where FOLDER keeps the results
set -euo pipefail
part=$1 prefix=$2
mkdir -p "$3"
cd "$3"
PATH=$prefix/bin:$PATH
unset DISPLAY WAYLAND_DISPLAY QT_QPA_PLATFORM

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

# expect STATUS PATTERN WORDS... runs `spikehelm WORDS`, and leaves what it printed in the file "said".
expect() {
  local wanted=$1 pattern=$2 status=0
  shift 2
  echo "\$ spikehelm $*"
  timeout 600 spikehelm "$@" >said 2>&1 || status=$?
  cat said
  ((status == wanted)) || fail "the exit status is $status, not $wanted"
  said "$pattern"
}

said() { grep -qE -- "$1" said || fail "no line has '$1'"; }

use_engine() {
  [[ ! -e $prefix/bin/spikehelm-view ]] || fail "the desktop is installed too, so this would prove nothing"
  ! ldd "$prefix/bin/spikehelm" | grep -iE '^\s*lib(qt|vtk)|not found' || fail "the engine needs the above"
  expect 0 abae2655bb15e431 run cortex --ranks 2 --threads 1 --out cortex --force
  expect 0 "" run "$prefix/share/doc/spikehelm/examples/ring.toml" --out ring --force
  expect 1 "spikehelm doctor" view cortex
  expect 2 "spikehelm doctor" run cortex --listen
  expect 0 "^MPI +ok" doctor
  said "^ParaView +missing"
  said "spikehelm-desktop"
}

use_desktop() {
  expect 0 "^ParaView +ok.*Python" doctor
  said "^OpenGL +limited +OpenGL .*Xvfb"
  said "^SSH +ok"
  rm -rf spikehelm-tour.png live
  expect 0 "spikehelm-tour.png"
  [[ -s spikehelm-tour.png ]] || fail "the tour left no picture"

  spikehelm run cortex --scale 0.1 --ranks 2 --listen --paused --out live &
  engine=$!
  trap 'kill "$engine" 2>/dev/null || true' EXIT
  until [[ -e live/connection.json ]]; do
    kill -0 "$engine" || fail "the engine ended before it listened"
    sleep 0.1
  done
  expect 0 applied steer live stimulate V1 current=200 duration=20
  expect 0 applied steer live step 50
  expect 0 applied steer live stop
  wait "$engine" || fail "the steered run failed"
  trap - EXIT
  grep -q "stimulate V1" live/commands.log || fail "the stimulus is not in the run's log"
}

"use_$part"
