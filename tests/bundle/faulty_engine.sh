#!/usr/bin/env bash
# Stands in for a bundle's engine, to test the check's verdicts. It simulates nothing: it edits the report of a real
# run to say what was asked for, with the fault in $FAULT.
set -euo pipefail
model=$2 words=" $* " built=0.1 outcomes=''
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

wrong='"0123456789abcdef"' digest='\2' rank_backend=$backend
case $FAULT,$backend,$model in
  absent,cuda,*) echo "spikehelm: no driver" >&2 && exit 2 ;;
  crash,cuda,microcircuit) exit 139 ;;
  hang,cuda,microcircuit) exec sleep 600 ;;
  fallback,cuda,microcircuit) rank_backend=cpu ;;
  digest,cuda,*) digest=$wrong ;;
  third-rank,*) [[ $ranks != 3 || $words != *" --memory-level 1 "* ]] || digest=$wrong ;;
esac

set_key() { printf 's/^(  "%s": )([^,]*)/\\1%s/' "$1" "$2"; }
mkdir -p "$out"
sed -E -e "s/(\"backend\": )\"cpu\"/\\1\"$rank_backend\"/" -e "$(set_key backend "\"$backend\"")" \
  -e "$(set_key device '"A mock card"')" -e "$(set_key ranks "$ranks")" -e "$(set_key spike_digest "$digest")" \
  -e "$(set_key real_time_factor 0.5)" -e "$(set_key construction_s "$built")" -e "$(set_key commands "[$outcomes]")" \
  "$(dirname "$0")/../real/report.json" >"$out/report.json"
