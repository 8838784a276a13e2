#!/bin/bash
# A run that outlasts Slurm's time limit: shortly before it, the job checkpoints and queues itself again.
#
#   sbatch --ntasks=8 --time=04:00:00 slurm-job.sh DIR MODEL [options of 'spikehelm run']
#
# Each turn has a folder DIR/part-N, and the last holds the results of the whole run.
#SBATCH --job-name=spikehelm
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@300
set -u

if (($# < 2)); then
  echo "usage: sbatch $0 DIR MODEL [options]" >&2
  exit 2
fi
folder=$1
shift

# A turn that died early has no checkpoint, and is passed over.
part=1 resume=()
while [[ -e $folder/part-$part ]]; do
  for file in "$folder/part-$part"/checkpoints/*.ckpt; do
    [[ -e $file ]] && resume=(--resume "$folder/part-$part")
  done
  part=$((part + 1))
done

# The interval bounds what is lost if a node fails.
spikehelm run --ranks "$SLURM_NTASKS" --checkpoint-minutes 30 "$@" "${resume[@]}" --out "$folder/part-$part" &
engine=$!
time_is_up=false
trap 'time_is_up=true; kill -TERM "$engine"' USR1

# The signal ends the first wait, and not yet the engine.
wait "$engine"
status=$?
if $time_is_up; then
  trap '' USR1
  wait "$engine"
  status=$?
fi

if $time_is_up && ((status == 0)) && grep -q '"ended_by": "signal"' "$folder/part-$part/report.json"; then
  scontrol requeue "$SLURM_JOB_ID" || exit
fi
exit "$status"
