#!/usr/bin/env bash
#SBATCH --job-name=spvhunt
#SBATCH --requeue
#SBATCH --open-mode=append
# One shard of a campaign; see submit. Set SPVHUNT if the program is not on the nodes' PATH.
set -euo pipefail
config=$1 folder=$2 shards=$3 seed=$4 tasks=$5

known=()
[[ -e $folder/store.sqlite ]] && known=(--known "$folder")
# The merge says what was found; a task fails only when it could not do its work.
exec "${SPVHUNT:-spvhunt}" fuzz --config "$config" "${known[@]}" --fail-on never \
  --out "$shards/$SLURM_ARRAY_TASK_ID" --shard "$SLURM_ARRAY_TASK_ID/$tasks" \
  --seed "$seed" --resume --jobs "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}"
