#!/usr/bin/env bash
#SBATCH --job-name=spvhunt-merge
#SBATCH --requeue
#SBATCH --open-mode=append
# Joins a night's shards; see submit. Its exit status is that of spvhunt merge.
set -uo pipefail
config=$1 folder=$2 shards=$3

"${SPVHUNT:-spvhunt}" merge "$shards"/* --config "$config" --out "$folder"
status=$?
# After an error the shards stay, and this script can be run again.
((status > 1)) || rm -rf "$shards"
exit "$status"
