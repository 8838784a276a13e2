#!/usr/bin/env bash
# Stands in for a bundle's engine, to test the check's verdicts. It simulates nothing: it edits the report of a real
# run to say what was asked for, with the fault in $FAULT.
set -euo pipefail
bundle=$(dirname "$0")/..
case $1 in
  --hold-gpus) echo $$ >"$bundle/holder" && echo held=1 && exec cat ;;
  export)
    value=-65
    if [[ $FAULT,$4 == third-rank,variables || $FAULT,$4 == weights,weights ]] && grep -q '"ranks": 3' "$2/report.json"; then
      value=-65.00001
    fi
    exec printf '%s\n' population,node_id,value "exp,0,$value"
    ;;
esac
((${OMPI_COMM_WORLD_RANK:-0} == 0)) || exit 0

model=$2 seconds=0.001 tile_cost=0.01 words=" $* " built=0.1 outcomes=''
while (($# > 0)); do
  case $1 in
    --backend) backend=$2 ;;
    --ranks) ranks=$2 ;;
    --out) out=$2 ;;
    --build-on) [[ $2 != host ]] || built=0.7 ;;
    --at) outcomes+='\n{"status": "applied", "tiles_moved": 1}' ;;
  esac
  shift
done

[[ $backend != cuda ]] || kill -0 "$(<"$bundle/holder")" || { echo "spikehelm: CUDA is cold" >&2 && exit 1; }
wrong='"0123456789abcdef"' digest='\2' rank_backend=$backend
case $FAULT,$backend,$model in
  absent,cuda,*) echo "spikehelm: no driver" >&2 && exit 2 ;;
  crash,cuda,microcircuit) exit 139 ;;
  hang,cuda,microcircuit) exec sleep 600 ;;
  fallback,cuda,microcircuit) rank_backend=cpu ;;
  digest,cuda,*) digest=$wrong ;;
  clocks,cuda,*) tile_cost=0 && [[ $words != *"cost cupti"* ]] || seconds=0 ;;
  third-rank,cuda,*) [[ $words != *"cost cupti"* ]] || seconds=1000 ;;&
  third-rank,*) [[ $ranks != 3 || $words != *" --memory-level 1 "* ]] || digest=$wrong ;;
esac

outcomes+='\n"all_areas": [\n"name": "input",\n"cost_s": '$tile_cost'\n]'
set_key() { printf 's/^(  "%s": )([^,]*)/\\1%s/' "$1" "$2"; }
mkdir -p "$out"
sed -E -e "s/(\"backend\": )\"cpu\"/\\1\"$rank_backend\"/" -e "$(set_key backend "\"$backend\"")" \
  -e "$(set_key device '"A mock card"')" -e "$(set_key ranks "$ranks")" -e "$(set_key spike_digest "$digest")" \
  -e "$(set_key real_time_factor 0.5)" -e "$(set_key construction_s "$built")" -e "$(set_key commands "[$outcomes]")" \
  -e "s/(\"(update|deliver)_s\": )[^,]*/\\1$seconds/" "$bundle/real/report.json" >"$out/report.json"
