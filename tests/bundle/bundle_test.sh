#!/usr/bin/env bash
# Tests scripts/gpu-bundle and scripts/gpu-check. Usage: bundle_test.sh CASE ENGINE BUNDLE
set -euo pipefail
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
scripts=$here/../../scripts
engine=$2 made=$3
work=$(readlink -f "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  cat said >&2
  echo "FAIL: $*" >&2
  exit 1
}

# expect STATUS PATTERN COMMAND... leaves what the command printed in the file "said".
expect() {
  local wanted=$1 pattern=$2 status=0
  shift 2
  "$@" >said 2>&1 || status=$?
  ((status == wanted)) || fail "exit status $status, not $wanted, from: $*"
  said "$pattern"
}

said() { grep -qE -- "$1" said || fail "no line has '$1'"; }
never_said() { ! grep -qE -- "$1" said || fail "a line has '$1'"; }

test_make() {
  expect 0 "made " "$scripts/gpu-bundle" --engine "$engine" --out "$made"
  (($(du -sb "$made" | cut -f 1) < 50000000)) || fail "the bundle is not under 50 MB"
  [[ -z $(find "$made" -type l) ]] || fail "the bundle has links, which may lead out of it"
  ! grep -qa cuptiActivityEnable "$engine" || compgen -G "$made/lib/libcupti.so*" || fail "the bundle lacks CUPTI"
}

# A root that holds a shell, a few tools and the bundle: no MPI, no Python, no /etc and no network but the loopback.
test_clean_root() {
  local isolate=(unshare --map-root-user --mount --net) tool library row status=0 verdict="^The CPU's half passed"
  local options=(--quick --cpu-only --out results)
  PATH+=:/usr/sbin:/sbin
  mkdir -p root/{usr/bin,proc,sys,dev,tmp}
  for tool in bash env awk cat date dirname mkdir mktemp nproc readlink rm sha256sum sort tee timeout tr; do
    cp "$(type -P "$tool")" root/usr/bin
  done
  for library in $(ldd root/usr/bin/* | grep -oE '\s/\S+' | sort -u); do cp --parents "$library" root; done
  cp -r "$made" "root/moved bundle"
  [[ -d $made/data ]] || status=3 verdict="^INCOMPLETE: 1 of"

  # shellcheck disable=SC2016  # the inner shell expands it
  local enter='ip link set lo up
    for folder in proc sys dev; do mount --rbind "/$folder" "root/$folder"; done
    exec chroot root /usr/bin/env -i PATH=/usr/bin "$@"'
  if "${isolate[@]}" bash -ec "$enter" - bash -c :; then
    expect "$status" "$verdict" "${isolate[@]}" bash -ec "$enter" - "/moved bundle/scripts/gpu-check" "${options[@]}"
  else
    echo "This system allows no private root, so only PATH hides its MPI. bundle_loaded_files checks the libraries."
    expect "$status" "$verdict" env -i -C root PATH="$work/root/usr/bin" "moved bundle/scripts/gpu-check" "${options[@]}"
  fi
  said "^No GPU rows ran"
  for row in stimulated "level "{0,1,3,procedural} rebalanced "switched live"; do
    said "^cortex, $row +CPU, 3 ranks .* same$"
  done
  said "^microcircuit at 0.02 +CPU.*real-time factor [0-9]"
  said "^COBA +CPU.*real-time factor [0-9]"
  said "^plastic balanced at 0.02 +CPU.*real-time factor [0-9]"
  said "^every neuron and rule, rebalanced +CPU, 3 ranks .* same$"

  # The bundle's engine must be the engine.
  "$engine" run "$scripts/lib/every-kind.toml" --duration 20 --backend cpu --out direct >/dev/null
  said "^every neuron and rule .* $(grep -oP '"spike_digest": "\K\w+' direct/report.json), V \w{8}, W \w{8}, .* same$"
  cp root/results/log.txt said
  never_said "Sorry|WARNING"
}

# With the system's MPI in plain sight, and a job's variables set, every library must still come from the bundle.
test_loaded_files() {
  local libc allowed
  cp -r "$made" bundle
  for libc in node bundle; do
    expect 0 "on 3 ranks" env SPIKEHELM_LIBC=$libc LD_DEBUG=files LD_DEBUG_OUTPUT="$work/$libc-loaded" \
      SLURM_JOB_ID=1 SLURM_STEP_ID=0 PMIX_RANK=0 OMPI_MCA_pml=ucx OPAL_PREFIX=/usr \
      bundle/bin/spikehelm run bundle/models/ring.toml --ranks 3 --backend cpu --out "$libc-run"
    # The launcher's shell loads its own libraries first, so each trace counts from where the last program begins.
    awk 'FNR == 1 { ours = 0 } /needed by .*\/libexec\// { ours = 1 } ours && /calling init:/ { print $NF }' \
      "$libc"-loaded.* | sort -u >said
    said "^$work/bundle/lib/libmpi\.so"
    said "^$work/bundle/mpi/components/mca_btl_vader\.so"
    allowed="^$work/bundle/|/libnss_|/libcuda\.so|/libnvidia"
    [[ $libc == bundle ]] || allowed+='|/(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv))\.so\.[0-9]$'
    ! grep -vE "$allowed" said || fail "the libraries above are not the bundle's"
  done
}

mock() {
  printf '#!/usr/bin/env bash\n%s\n' "$2" >"tools/$1"
  chmod +x "tools/$1"
}

test_verdicts() {
  cp -r "$made" posing
  mkdir -p posing/data tools
  cp "$here/faulty_engine.sh" posing/bin/spikehelm
  "$engine" run posing/models/ring.toml --backend cpu --out posing/real >/dev/null
  PATH=$work/tools:$PATH
  mock nvidia-smi "exit 9"
  local check=(posing/scripts/gpu-check --force --out results --only)

  FAULT=none expect 0 "^Passed" "${check[@]}" microcircuit --only benchmarks --only multi-area
  said "^GPU: +A mock card"
  for row in COBA "plastic balanced"; do said "^$row +GPU +real-time factor 0.5, built in 0.1 s$"; done
  said "^microcircuit, real-time factor +GPU +0.5 +at most 0.05 +aim missed$"
  said "^multi-area, real-time factor +GPU +0.5 +at most 5 +aim met$"
  said "^microcircuit, built on the device +GPU +0.1 s +at most 0.25 s +aim met$"
  said "host over device +GPU +7 times"
  said "^multi-area +GPU .* same$"
  FAULT=none expect 0 "^The models are scaled down" "${check[@]}" microcircuit --quick
  never_said "aim m"

  FAULT=third-rank expect 1 "^FAILED" "${check[@]}" digests
  said "^cortex, level 1 +CPU, --ranks 3 +MISMATCH: 0123456789abcdef.*FAILED$"
  said "^cortex, level 1 +GPU, --ranks 3 +MISMATCH: 0123456789abcdef.*FAILED$"
  said "^cortex, level 0 +GPU, 1 and 3 ranks .* same$"
  said "^cost device-clock +GPU +update 0.001 s, delivery 0.001 s +same$"
  said "^cost cupti +GPU +it measured 2000 s in a run of 0.05 s +FAILED"
  said "^every neuron and rule +GPU, --ranks 3 +MISMATCH: \w{16}, V "
  said "^every neuron and rule, resumed +cpu, then cuda +\w{16}, W \w{8}, .* same$"
  FAULT=weights expect 1 "^plastic balanced, weights +GPU, --ranks 3 +MISMATCH: \w{16}, W " "${check[@]}" digests
  FAULT=clocks expect 1 "^cost device-clock +GPU +it timed no tile +FAILED" "${check[@]}" digests
  said "^cost cupti +GPU +it measured no time.*FAILED"
  FAULT=digest expect 1 "^microcircuit +GPU +MISMATCH" "${check[@]}" microcircuit --only benchmarks --only multi-area
  said "^COBA +GPU +MISMATCH"
  said "^multi-area +GPU +MISMATCH"
  FAULT=crash expect 1 "GPU +exit status 139" "${check[@]}" microcircuit
  FAULT=fallback expect 1 "not every rank ran on cuda" "${check[@]}" microcircuit
  FAULT=hang expect 1 "stopped at its limit" "${check[@]}" microcircuit --budget 9
  FAULT=absent expect 3 "^INCOMPLETE" "${check[@]}" microcircuit --only sanitizer --only multi-area
  for row in microcircuit compute-sanitizer multi-area; do said "^$row +GPU .* NOT RUN$"; done
  mock nvidia-smi 'echo "GPU 0: A mock card"'
  FAULT=absent expect 1 "a first run.*no driver.*FAILED" "${check[@]}" microcircuit

  # shellcheck disable=SC2016  # the mock expands it
  mock compute-sanitizer 'case $2 in
    memcheck) "${@:9}" && echo "========= ERROR SUMMARY: 0 errors" ;;
    racecheck) "${@:9}" && exit 99 ;;
    initcheck) "${@:9}" && { ((${OMPI_COMM_WORLD_RANK:-0} > 0)) || echo "========= ERROR SUMMARY: 0 errors"; } ;;
    *) echo "========= Error: Device not supported" && exit 99 ;;
  esac'
  FAULT=none expect 1 "memcheck +GPU, --ranks 2 +no errors +clean" "${check[@]}" sanitizer
  said "memcheck +GPU, --ranks 1, resumed +no errors +clean"
  said "racecheck +GPU, --ranks 2 +exit status 99.*FAILED"
  said "initcheck +GPU, --ranks 1 +no errors +clean"
  said "initcheck +GPU, --ranks 2 +not every rank printed a clean summary +FAILED"
  said "synccheck +GPU, --ranks 2 +it does not support this device +NOT RUN"
}

# A checkout that has come to a node with its bundle, and with no build.
test_staleness() {
  local options=(--cpu-only --only sanitizer --force --out results) file
  mkdir -p checkout/app
  cp -r "$scripts"/../{CMakeLists.txt,LICENSE,cmake,engine,examples,scripts} checkout
  cp -r "$scripts/../app/cli" checkout/app
  cp "$engine" built
  expect 0 "made " checkout/scripts/gpu-bundle --engine built
  expect 0 "^The CPU's half passed" checkout/scripts/gpu-check "${options[@]}"
  for file in engine/backends/cuda/kernels/deliver.h scripts/lib/every-kind.toml; do
    echo >>"checkout/$file"
    expect 2 "not made from this checkout" checkout/scripts/gpu-check "${options[@]}"
    expect 2 "not made from this checkout" checkout/build/gpu-bundle/scripts/gpu-check "${options[@]}"
    cp "$scripts/../$file" "checkout/$file"
  done
  expect 0 "older than this checkout's sources" checkout/scripts/gpu-bundle --engine built
  expect 2 "not made from this checkout" checkout/scripts/gpu-check "${options[@]}"
}

test_refusals() {
  local bundle=("$scripts/gpu-bundle" --engine "$engine") checker=$made/scripts/gpu-check
  mkdir mine
  echo precious | tee mine/notes >mine/table.txt
  expect 2 "not a bundle" "${bundle[@]}" --out mine
  expect 2 "earlier results" "$checker" --out mine
  [[ $(cat mine/*) == $'precious\nprecious' ]] || fail "the user's files were touched"
  expect 2 "has no figures/" "${bundle[@]}" --out new --data mine
  expect 1 "the limit is 5 MB" "${bundle[@]}" --out new --max-mb 5
  [[ -z $(compgen -G "new*") ]] || fail "a bundle that is too large was left behind"
  expect 2 "is not one of" "$checker" --only everything
  expect 2 "--budget: expected" "$checker" --budget 8m
  expect 2 "--out needs a value" "$checker" --out
  expect 2 "only one of" "$checker" --cpu-only --emulate
}

"test_$1"
