# shellcheck shell=bash
# How scripts/gpu-check starts the engine within its time, and reads its report.
# shellcheck disable=SC2034,SC2154  # the parts of the check share variables

seconds_to_stop=4 # between SIGTERM and SIGKILL
under=()          # a program to run each rank under
running=

# field NAME prints a top-level value of the last run's report.
field() {
  awk -v key="  \"$1\": " 'index($0, key) == 1 {
    value = substr($0, length(key) + 1); sub(/,$/, "", value); gsub(/^"|"$/, "", value); print value }' "$report"
}

# field_after NAME PATTERN... prints the first value of that name, at any depth, after lines with those patterns.
field_after() {
  awk -v key="\"$1\":" -v patterns="$(IFS='|' && echo "${*:2}")" 'BEGIN { wanted = split(patterns, pattern, "|") }
    passed < wanted { passed += index($0, pattern[passed + 1]) > 0; next }
    $1 == key { print $2 + 0; exit }' "$report"
}

# mentions PATTERN FILE
mentions() { (($(count "$1" "$2") > 0)); }

# count PATTERN FILE
count() { awk -v pattern="$1" '$0 ~ pattern { found++ } END { print found + 0 }' "$2"; }

# The engine's last message, or else the first line of whoever spoke instead.
cause() {
  awk '/[a-z]/ && !line { line = $0 } sub(/^(spikehelm|error): (error: )?/, "") { line = $0 } END { print line }' "$output"
}

stop_run() {
  [[ -n $running ]] || return 0
  kill "$running" 2>/dev/null || true
  wait "$running" || true
}

# fault_in_report BACKEND RANKS ARGUMENTS... prints why equal digests would prove nothing, if that is so.
fault_in_report() {
  local asked=$1 ranks=$2 commands=0 word
  for word in "$@"; do [[ $word != --at ]] || commands=$((commands + 1)); done
  if [[ ! -f $report ]]; then
    echo "it wrote no report"
  elif [[ $(field backend) != "$asked" || $(field ranks) != "$ranks" ]]; then
    echo "it ran on $(field backend) with $(field ranks) ranks, not on $asked with $ranks"
  elif (($(count '"backend": ' "$report") != $(count "\"backend\": \"$asked\"" "$report"))); then
    echo "not every rank ran on $asked"
  elif [[ $(field ended_by) != duration ]]; then
    echo "it was ended by a $(field ended_by)"
  elif [[ ! $(field spikes) =~ ^[1-9] || ! $(field spike_digest) =~ ^[0-9a-f]{16}$ ]]; then
    echo "it has no spikes to compare"
  elif [[ ! "$(field real_time_factor) $(field construction_s)" =~ ^[0-9][0-9.e+-]*\ [0-9][0-9.e+-]*$ ]]; then
    echo "its report has no times"
  elif (($(count '"status": "applied"' "$report") != commands)); then
    echo "a steering command was not applied"
  elif [[ $ranks -gt 1 && $* == *:rebalance* ]] && ! mentions '"tiles_moved": [1-9]' "$report"; then
    echo "the rebalance moved no tile"
  fi
}

# add_hash LETTER FORMAT WHAT adds a hash of an export to $digest. An export prints each value with all its digits.
add_hash() {
  local table=$scratch/export.csv hash
  if ! "$root/bin/spikehelm" export "$scratch/run" --format "$2" >"$table" 2>>"$output"; then
    problem="its $3 cannot be read: $(cause)"
  elif (($(count , "$table") < 2)); then
    problem="it has no $3 to compare"
  else
    hash=$(sha256sum <"$table")
    digest+=", $1 ${hash:0:8}"
  fi
}

# run_engine SECONDS BACKEND RANKS MODEL OPTIONS... succeeds if the run did all that was asked, where it was asked.
# $digest then stands for its spikes, potentials and weights. If not, $problem says why, $result is FAILED or NOT RUN,
# and $status is 124 if the cause is time.
run_engine() {
  local limit=$1 asked=$2 ranks=$3 left=$((part_end - SECONDS - seconds_to_stop))
  shift 3
  report=$scratch/run/report.json output=$scratch/output problem='' status=0 result=FAILED
  rm -rf "$scratch/run"
  : >"$output"
  ((limit <= left)) || limit=$left
  if ((limit < 1)); then
    status=124 problem="no time was left for it" result="NOT RUN"
    return 1
  fi

  local command=("${under[@]}" "$root/bin/spikehelm" run "$@" --backend "$asked" --ranks "$ranks" --record none)
  if ((${#under[@]} > 0 && ranks > 1)); then
    command=("$root/bin/mpirun" --quiet --allow-run-as-root --oversubscribe --bind-to none --mca btl "self,vader"
      --mca btl_vader_single_copy_mechanism none -np "$ranks" "${command[@]}")
  fi
  local start=$SECONDS
  # In the background, since Bash handles no signal while a command runs in the foreground.
  timeout --kill-after "$seconds_to_stop" "$limit" "${command[@]}" --out "$scratch/run" </dev/null >"$output" 2>&1 &
  running=$!
  wait "$running" 2>/dev/null || status=$?
  running=
  if ((status == 137 && SECONDS - start >= limit)); then status=124; fi
  { echo "[$start s] ${command[*]}" && cat "$output" && echo "exit status $status"$'\n'; } >>"$results/log.txt"
  [[ ! -f $report ]] || { tr -d '\n' <"$report" && echo; } >>"$results/reports.jsonl"

  if ((status == 124)); then
    problem="stopped at its limit of $limit s"
  elif ((status != 0)) && mentions "unable to find network interfaces" "$output"; then
    problem="MPI needs the loopback interface: run 'ip link set lo up'"
  elif ((status != 0)); then
    problem="exit status $status: $(cause)"
  else
    problem=$(fault_in_report "$asked" "$ranks" "$@")
    [[ -n $problem ]] || digest=$(field spike_digest)
    [[ -n $problem || $* != *--record-voltage* ]] || add_hash V variables potentials
    [[ -n $problem || $* != *--record-weights* ]] || add_hash W weights weights
  fi
  [[ -z $problem ]]
}

# problem_row CHECK WHERE is for a run that did not succeed.
problem_row() { row "$1" "$2" "$problem" "" "$result"; }

# run_matching DIGEST ARGUMENTS... is run_engine, and must give that digest too.
run_matching() {
  local expected=$1
  shift
  run_engine "$@" || return 1
  [[ $digest == "$expected" ]] || problem="MISMATCH: $digest, not $expected"
  [[ -z $problem ]]
}

# lacks_device CHECK succeeds if there is no device to run on, and gives the check a row if one was wanted.
lacks_device() {
  [[ -z $backend ]] || return 1
  [[ -z $wanted ]] || row "$1" "$device" "the first run did not succeed" "" "NOT RUN"
}

# The check starts dozens of processes, and the driver would start the GPU afresh for each. The holder ends with its
# input, and so with this shell, however that ends. Whatever stops it from starting will fail the first run too.
keep_cuda_warm() {
  local said='' start=$SECONDS
  coproc holder { exec "$root/bin/spikehelm" --hold-gpus 2>&1; }
  read -r -t $((budget < 60 ? budget : 60)) -u "${holder[0]}" said || true
  echo "[$start s] spikehelm --hold-gpus: ${said:-no answer}, after $((SECONDS - start)) s"$'\n' >>"$results/log.txt"
}

# Clears $backend if it cannot run, and sets $device to its name in the table.
find_device() {
  local card="not looked for (--cpu-only)" listed
  device=GPU
  [[ $backend != cuda-emulated ]] || device=Emulator
  if [[ -n $backend ]] && ! run_engine 60 "$backend" 1 "$root/models/ring.toml"; then
    card="none that the engine can use"
    listed=$(timeout 10 nvidia-smi -L 2>/dev/null) || listed=
    # Only a clean refusal on a machine with no card means that there is no GPU.
    if [[ $status == 2 && $backend == cuda && $listed != GPU* ]]; then result="NOT RUN"; fi
    problem_row "a first run" "$device"
    backend=
  elif [[ $backend == cuda ]]; then
    card=$(field device)
    listed=$(timeout 10 nvidia-smi --id=0 --query-gpu=driver_version --format=csv,noheader 2>/dev/null) || listed=
    card+=${listed:+, driver $listed}
  elif [[ -n $backend ]]; then
    card="none: the emulator runs the kernels on the host, and is not a GPU"
  fi
  [[ $backend == cuda ]] || closing+=("No GPU rows ran: this says nothing about a GPU.")
  [[ -z $quick ]] || closing+=("The models are scaled down, so no time is held against an aim.")
  heading=(
    "Engine: $(<"$root/BUNDLE")"
    "GPU:    $card"
    "CPU:    $(awk -F ': ' '/^model name/ { name = $2 ", " } END { print name }' /proc/cpuinfo)$(nproc) cores"
  )
}
