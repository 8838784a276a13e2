# shellcheck shell=bash
# The five parts of scripts/gpu-check.
# shellcheck disable=SC2034,SC2154  # the parts of the check share variables

# A resumed run has only the later potentials, so it records none.
every_kind_resumable=("$root/models/every-kind.toml" --record-weights)
every_kind=("${every_kind_resumable[@]}")
for population in exp alpha delta slow tailed; do every_kind+=(--record-voltage "$population:0-9,299"); done
for population in {,precise-}{{cond,aeif}-{exp,alpha},izhikevich} {,plain-,learning-}glif learning sheet; do
  every_kind+=(--record-voltage "$population:0-3")
done
for variables in exp:I_syn_ex learning:dI_syn cond-exp:g_ex precise-aeif-alpha:w,g_ex izhikevich:U_m glif:threshold; do
  every_kind+=(--record-variable "$variables")
done

# A cut of the curve is never round-robin, so tiles move whatever times the ranks have measured.
migration=(--placement round-robin --at "4:rebalance sfc force")

# Every kind of edit, with wide weights, another precision and a second channel among what they change.
edits=(--at "2:scale exp all 1.5" --at "3:scale slow tailed 0.4" --at "4:set delta tau_m=60 V_m=-60"
  --at "5:stimulate all current=150 frequency=80 duration=9" --at "6:drive all 1.2" --at "7:silence alpha duration=4"
  --at "10:cancel exp" --at "12:set alpha tau_syn_in=3" --at "13:silence input duration=2.5"
  --at "14:scale exp learning 1.5" --at "15:set learning tau_minus=5" --at "16:set aeif-exp w=40 b=20"
  --at "17:stimulate sheet current=500 duration=2 x=0.1 y=0.1 radius=0.2")

# compare NAME BACKEND LABEL "RANKS..." ARGUMENTS... makes one row of runs that must all give $reference.
compare() {
  local name=$1 asked=$2 label=$3 counts=$4 ranks
  shift 4
  for ranks in $counts; do
    run_matching "$reference" 30 "$asked" "$ranks" "$@" && continue
    problem_row "$name" "$label, --ranks $ranks"
    return
  done
  row "$name" "$label, ${counts/ / and } ranks" "$reference, $(field spikes) spikes" "" same
}

# compare_model NAME ARGUMENTS... takes $reference from one CPU rank, and compares the other layouts with it.
compare_model() {
  local name=$1
  shift
  reference=
  if ! run_engine 30 cpu 1 "$@"; then
    problem_row "$name" "CPU, --ranks 1"
    return
  fi
  reference=$digest
  compare_variant "$name" 3 "$@"
}

# compare_variant NAME "CPU_RANKS..." ARGUMENTS... is for options that must not change the last model's spikes.
compare_variant() {
  local name=$1 counts=$2
  shift 2
  if [[ -z $reference ]]; then
    row "$name" "" "there is no digest to compare with" "" "NOT RUN"
    return
  fi
  compare "$name" cpu CPU "$counts" "$@"
  [[ -z $backend ]] || compare "$name" "$backend" "$device" "1 3" "$@"
}

# compare_resumed NAME FROM TO ARGUMENTS... checkpoints on 3 ranks of one back end, and resumes on 1 of another.
compare_resumed() {
  local name=$1 from=$2 to=$3 saved=$scratch/saved
  shift 3
  rm -rf "$saved"
  if run_matching "$reference" 30 "$from" 3 "$@" --at 9:checkpoint && mv "$scratch/run" "$saved" &&
    run_matching "$reference" 30 "$to" 1 "$@" --at 9:checkpoint --resume "$saved"; then
    row "$name" "$from, then $to" "$reference, $(field spikes) spikes" "" same
  else
    problem_row "$name" "$from, then $to"
  fi
}

without_potentials() { echo "${1/, V ????????/}"; }

# Prints what is wrong with the times $update and $deliver, which the last run took from this source of costs.
fault_in_times() {
  local wall
  wall="$(field real_time_factor) * $(field duration_ms) / 1000"
  if ! holds "${update:-0} > 0 && ${deliver:-0} > 0"; then
    echo "it measured no time: ${update:-0} s in update, ${deliver:-0} s in delivery"
  elif ! holds "$update + $deliver < 1.1 * $wall + 0.001"; then
    echo "it measured $(figure "$update + $deliver") s in a run of $(figure "$wall") s"
  # Spike sources have no state and no input to count, so only a clock sees what they cost.
  elif [[ $1 == device-clock ]] && ! holds "$(field_after cost_s '"all_areas"' '"name": "input"') + 0 > 0"; then
    echo "it timed no tile"
  fi
}

# check_cost_source SOURCE MS is for the every-kind model, whose $reference must not change.
check_cost_source() {
  local name="cost $1" steered=(--duration "$2" --at "0:cost $1" --at "$2:diagnose") update deliver
  if [[ $1 == cupti && $backend != cuda ]]; then
    row "$name" "" "it needs a GPU" "" "left out"
    return
  fi
  if run_matching "$reference" 30 "$backend" 1 "${every_kind[@]}" "${steered[@]}"; then
    update=$(field_after update_s '"by_rank"') deliver=$(field_after deliver_s '"by_rank"')
    problem=$(fault_in_times "$1")
  elif [[ -f $report ]] && mentions "this build was made without CUPTI" "$report"; then
    problem="this build was made without CUPTI" result="NOT RUN"
  fi
  if [[ -n $problem ]]; then
    problem_row "$name" "$device"
  else
    row "$name" "$device" "update $(figure "$update") s, delivery $(figure "$deliver") s" "" same
  fi
}

check_digests() {
  local ms=100 cortex=1 column=0.1 indegree=1 area=0.01 level
  [[ -z $quick ]] || ms=20 cortex=0.1 column=0.02 indegree=0.2 area=0.002
  local stimulated=(cortex --scale "$cortex" --duration "$ms" --at "1:stimulate V1 current=300 duration=50"
    --at "2:stimulate MT rate=4000 weight=40 duration=10")

  lacks_device digests || true
  compare_model "cortex, stimulated" "${stimulated[@]}"
  for level in 0 1 3 procedural; do
    compare_variant "cortex, level $level" 3 "${stimulated[@]}" --memory-level "$level"
  done
  # A change is built while the run goes on. The run waits for it at the next command, so 'status' makes it count.
  compare_variant "cortex, rebalanced" 3 "${stimulated[@]}" "${migration[@]}" --at 6:status
  compare_variant "cortex, switched live" 3 "${stimulated[@]}" --at "3:memory-level procedural" \
    --at "6:memory-level 0" --at "8:exchange allgather" --at "10:memory-level 3" --at "13:memory-level 1" \
    --at "16:memory-level 2" --at "17:exchange alltoall" --at "18:exchange bruck"
  if [[ -n $backend && -n $reference ]]; then
    compare "cortex, built on the host" "$backend" "$device" "1 3" "${stimulated[@]}" --build-on host
    compare_resumed "cortex, resumed" "$backend" cpu "${stimulated[@]}"
    compare_resumed "cortex, resumed" cpu "$backend" "${stimulated[@]}"
  fi

  compare_model "every neuron and rule" "${every_kind[@]}" --duration "$ms"
  compare_variant "every neuron and rule, procedural" 3 "${every_kind[@]}" --duration "$ms" --memory-level procedural
  compare_variant "every neuron and rule, rebalanced" 3 "${every_kind[@]}" --duration "$ms" "${migration[@]}" --at 6:status
  if [[ -n $backend && -n $reference ]]; then
    check_cost_source device-clock "$ms"
    check_cost_source cupti "$ms"
    reference=$(without_potentials "$reference")
    compare_resumed "every neuron and rule, resumed" "$backend" cpu "${every_kind_resumable[@]}" --duration "$ms"
    compare_resumed "every neuron and rule, resumed" cpu "$backend" "${every_kind_resumable[@]}" --duration "$ms"
  fi
  compare_model "edited" "${every_kind[@]}" --duration "$ms" "${edits[@]}"
  compare_variant "edited, procedural" 3 "${every_kind[@]}" --duration "$ms" "${edits[@]}" --memory-level procedural
  compare_model "listed spikes and synapses" "$root/models/ring.toml"
  compare_model "microcircuit at $column" microcircuit --scale "$column" --indegree-scale 0.2 --duration "$ms"
  compare_model "balanced at $column" balanced --scale "$column" --indegree-scale "$indegree" --duration "$ms"
  compare_model "plastic balanced, weights" balanced --plastic --scale 0.02 --indegree-scale 0.2 --duration "$ms" \
    --record-weights
  [[ -z $data ]] || compare_model "multi-area at $area" multi-area --data "$data" --scale "$area" \
    --indegree-scale 0.01 --duration "$ms"
}

# The node's own comes first, as it is the more likely to know the node's driver.
find_sanitizer() {
  local path
  for path in "$(command -v compute-sanitizer)" "${CUDA_HOME:-/usr/local/cuda}/bin/compute-sanitizer" \
    "$root/sanitizer/compute-sanitizer"; do
    if [[ -x $path ]]; then echo "$path" && return; fi
  done
}

# sanitize TOOL RANKS ARGUMENTS... runs each rank under a $sanitizer of its own, and wants a clean summary from each.
sanitize() {
  local name="compute-sanitizer $1" ranks=$2 where="GPU, --ranks $2"
  local clean='(ERROR SUMMARY: 0 errors|RACECHECK SUMMARY: 0 hazards)'
  local under=("$sanitizer" --tool "$1" --target-processes all --error-exitcode 99 --print-limit 20)
  shift 2
  [[ $* != *--resume* ]] || where+=", resumed"
  if run_matching "$reference" 45 cuda "$ranks" "$@" && (($(count "$clean" "$output") == ranks)); then
    row "$name" "$where" "no errors" "" clean
  elif mentions "Device not supported" "$output"; then
    row "$name" "$where" "it does not support this device" "" "NOT RUN"
  else
    problem=${problem:-not every rank printed a clean summary}
    problem_row "$name" "$where"
  fi
}

check_sanitizer() {
  local sanitizer tool saved=$scratch/saved
  local small=("${every_kind[@]}" --duration 8 --at "2:memory-level procedural" --at "3:cost device-clock"
    --at "5:memory-level 0" --at "6:exchange allgather")
  sanitizer=$(find_sanitizer)
  if [[ $wanted != cuda ]]; then
    row compute-sanitizer "" "it needs a GPU" "" "left out"
  elif lacks_device compute-sanitizer; then
    return
  elif [[ -z $sanitizer ]]; then
    row compute-sanitizer GPU "it is neither on this node nor in the bundle" "" "NOT RUN"
  elif ! run_engine 30 cpu 1 "${every_kind[@]}" --duration 8 --at 4:checkpoint; then
    problem_row compute-sanitizer CPU
  else
    reference=$digest
    rm -rf "$saved" && mv "$scratch/run" "$saved"
    for tool in memcheck initcheck racecheck synccheck; do sanitize "$tool" 2 "${small[@]}" "${migration[@]}"; done
    # A lone rank has the same kernels, in longer graphs.
    for tool in memcheck initcheck; do sanitize "$tool" 1 "${small[@]}"; done
    reference=$(without_potentials "$reference")
    sanitize memcheck 1 "${every_kind_resumable[@]}" --duration 8 --at 4:checkpoint --resume "$saved"
  fi
}

# timed_row NAME VALUE UNIT RELATION AIM holds a figure against its aim, if it is a GPU's at full size.
timed_row() {
  local verdict='' bound="at most"
  [[ $4 == "<=" ]] || bound="at least"
  if [[ $backend == cuda && -z $quick ]]; then
    if holds "$2 $4 $5"; then verdict="aim met"; else verdict="aim missed"; fi
  fi
  row "$1" "$device" "$(figure "$2")$3" "$bound $5$3" "$verdict"
}

# time_thrice NAME ARGUMENTS... sets $factor and $built to the medians of three runs that give $reference.
time_thrice() {
  local name=$1 factors=() builds=()
  shift
  while ((${#factors[@]} < 3)); do
    if ! run_matching "$reference" 40 "$backend" 1 "$@"; then
      problem_row "$name" "$device"
      return 1
    fi
    factors+=("$(field real_time_factor)") builds+=("$(field construction_s)")
  done
  factor=$(median "${factors[@]}") built=$(median "${builds[@]}")
}

times_of_run() {
  echo "real-time factor $(figure "$(field real_time_factor)"), built in $(figure "$(field construction_s)") s"
}

cpu_row() { row "$1" "CPU, $(field threads) threads" "$(times_of_run)" "" ""; }

check_microcircuit() {
  local name=microcircuit model=(microcircuit --warmup 100 --duration 1000) on_device
  [[ -z $quick ]] || name+=" at 0.02" model=(microcircuit --scale 0.02 --indegree-scale 0.2 --duration 20)
  if ! run_engine 60 cpu 1 "${model[@]}"; then
    problem_row "$name" CPU
    return
  fi
  reference=$digest
  cpu_row "$name"

  ! lacks_device "$name" && time_thrice "$name" "${model[@]}" --build-on device || return 0
  row "$name" "$device" "$reference, $(field spikes) spikes" "" same
  timed_row "$name, real-time factor" "$factor" "" "<=" 0.05
  timed_row "$name, built on the device" "$built" " s" "<=" 0.25
  row "$name, start of CUDA" "$device" "$(figure "$(field backend_start_s)") s, not counted as building" "" ""
  on_device=$built
  time_thrice "$name, built on the host" "${model[@]}" --build-on host || return 0
  row "$name, built on the host" "$device" "$(figure "$built") s" "" ""
  row "$name, host over device" "$device" "$(figure "$built / $on_device") times" "published: 12 times" ""
}

# time_model NAME ARGUMENTS... times a model that has no aim, once on the CPU and once on the device.
time_model() {
  local name=$1
  shift
  if ! run_engine 30 cpu 1 "$@"; then
    problem_row "$name" CPU
    return
  fi
  reference=$digest
  cpu_row "$name"
  ! lacks_device "$name" || return 0
  if run_matching "$reference" 30 "$backend" 1 "$@"; then
    row "$name" "$device" "$reference, $(field spikes) spikes" "" same
    row "$name" "$device" "$(times_of_run)" "" ""
  else
    problem_row "$name" "$device"
  fi
}

check_benchmarks() {
  if [[ -z $quick ]]; then
    time_model COBA "$root/models/coba.toml" --warmup 100 --duration 1000
    time_model "plastic balanced" balanced --plastic --warmup 50 --duration 250
  else
    time_model COBA "$root/models/coba.toml" --duration 20
    time_model "plastic balanced at 0.02" balanced --plastic --scale 0.02 --indegree-scale 0.2 --duration 20
  fi
}

check_multi_area() {
  local name=multi-area size=(--warmup 500 --duration 500) on_device=''
  [[ -z $quick ]] || name+=" at 0.002" size=(--scale 0.002 --indegree-scale 0.01 --duration 20)
  local model=(multi-area --data "$data" --memory-level procedural "${size[@]}")
  if [[ -z $data ]]; then
    row "$name" "" "its data are missing: give --data" "" "NOT RUN"
    return
  elif lacks_device "$name"; then
    if [[ -z $quick ]]; then
      [[ -n $wanted ]] || row "$name" "" "at full size it is timed only with a GPU" "" "left out"
      return
    fi
  else
    if ! run_engine "$budget" "$backend" 1 "${model[@]}"; then
      # A run that is stopped in order still tells how fast it was.
      [[ ! -f $report ]] || problem+=", at a real-time factor of $(field real_time_factor) over $(field duration_ms) ms"
      problem_row "$name" "$device"
      return
    fi
    on_device=$digest
    timed_row "$name, real-time factor" "$(field real_time_factor)" "" "<=" 5
    row "$name, built" "$device" "$(figure "$(field construction_s)") s" "" ""
  fi

  # The CPU comes last: with few cores it needs more time than there is.
  if run_engine "$budget" cpu 1 "${model[@]}"; then
    cpu_row "$name"
    if [[ $on_device == "$digest" ]]; then
      row "$name" "$device" "$on_device, $(field spikes) spikes" "" same
    elif [[ -n $on_device ]]; then
      row "$name" "$device" "MISMATCH: $on_device, not $digest" "" FAILED
    fi
  elif [[ $status == 124 && -z $quick ]]; then
    row "$name, digest" CPU "$problem, so $on_device was not compared" "" "NOT RUN"
  else
    problem_row "$name" CPU
  fi
}
