#!/bin/sh
# One sweep, shared among the tasks of a Slurm job array. It takes the arguments of `warplab run`:
#
#   sbatch sweep.sbatch gemv variant=all rows=2^10:2^20:x2 threads=32:1024:x2
#   warplab show parts/*.csv --csv results.csv
#
# For another number of parts, give sbatch --array=1-N. Submit the same line again to finish a sweep
# that was cut off: each task runs only what its file lacks. With --array=3 only that part is done
# again. WARPLAB names the program (warplab), and WARPLAB_PARTS the folder for the parts (parts); give
# each sweep its own.
#
#SBATCH --job-name=warplab
#SBATCH --array=1-4
#SBATCH --gres=gpu:1
#SBATCH --time=01:00:00
#SBATCH --requeue
set -eu
part=${SLURM_ARRAY_TASK_ID:?submit this script with sbatch}
folder=${WARPLAB_PARTS:-parts}
mkdir -p "$folder"

# Slurm tells only of the tasks submitted this time. The number of parts is the one in the names of
# the files so far, or else that of the whole array 1-N, or else the 4 above.
parts=0
for file in "$folder"/*-of-*.csv; do
    count=${file##*-of-}
    count=${count%.csv}
    case $count in '' | *[!0-9]*) continue ;; esac
    [ "$count" -le "$parts" ] || parts=$count
done
last=${SLURM_ARRAY_TASK_MAX:-$((part > SLURM_ARRAY_TASK_COUNT ? part : SLURM_ARRAY_TASK_COUNT))}
[ "$parts" -ge "$last" ] || parts=$((last == SLURM_ARRAY_TASK_COUNT ? last : 4))

# With `cuda`, a node whose GPU is missing is an error and not an emulated run.
exec "${WARPLAB:-warplab}" run --device cuda "$@" \
    --shard "$part/$parts" --csv "$folder/$part-of-$parts.csv" --resume
