#!/usr/bin/env bash
# Starts a Slurm of its own on the loopback address, and has it run a farm's jobs and some steps. It must run as root.
set -euo pipefail
brine=${BRINE_PROGRAM:?}
[[ $EUID -eq 0 ]] || { echo "slurmd needs root" >&2; exit 1; }

home=$(mktemp -d)
daemons=()
stop() {
    [[ ${#daemons[@]} -eq 0 ]] || kill "${daemons[@]}" || true
    wait
    rm -rf "$home"
}
trap stop EXIT
chmod 755 "$home"
mkdir "$home"/{state,spool}

export SLURM_CONF=$home/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=brine
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES State=UP
END

await() {
    for _ in {1..600}; do
        ! "$@" || return 0
        sleep 0.5
    done
    echo "gave up waiting for: $*" >&2
    tail -n 20 "$home"/*.log >&2
    return 1
}
is_idle() {
    [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]
}
is_done() {
    [[ -z $(squeue --noheader) ]]
}

mungekey --create --keyfile "$home/munge.key"
munged --foreground --force --key-file "$home/munge.key" --socket "$home/munge.socket" \
    --pid-file "$home/munge.pid" --seed-file "$home/munge.seed" 2>"$home/munge.log" &
daemons+=($!)
await test -S "$home/munge.socket"
slurmctld -D 2>"$home/slurmctld.log" &
daemons+=($!)
slurmd -D -N localhost 2>"$home/slurmd.log" &
daemons+=($!)
await is_idle

mkdir "$home/a shot's \$HOME"
cd "$home/a shot's \$HOME"
cat >"dam break.lua" <<'END'
local b = require "brine"
assert(b.option("note", "") == "a; $(b) 'c'")
local water = b.liquid { initial = b.box { size = { 1.6, 2, 2 } }, voxel = 1 / 24,
                         domain = b.box { size = { 3, 1.5, 0.5 }, center = { 1.5, 0.75, 0.25 } } }
return { surface = water, foam = b.whitewater { water, foam = 0.2, feature_size = 0.01 }.foam,
         scene = { camera = { position = { 1.5, 2, 4 }, look_at = { 1.5, 0, 0 } } } }
END
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
"$brine" farm "dam break.lua" -o "the jobs" --frames 1-11 --step 2 --chunk-size 2 --ranks 2 --submit \
    --set "note=a; \$(b) 'c'" --render "the pictures/dam ##.png" -- --size 64x36 --samples 2
await is_done

tail -n 5 "the jobs"/*.log
scontrol --oneliner show jobs | grep -o 'JobName=[^ ]*\|JobState=[^ ]*' | paste - -
[[ $(scontrol --oneliner show jobs | grep -c JobState=COMPLETED) -eq 5 ]]
[[ $(find "the pictures" -name 'dam ??.png' | wc -l) -eq 6 ]]
[[ $(find cache -name 'frame.0011.part2.state' | wc -l) -eq 2 ]]

# The tasks of a step are ranks. Its shell is none, and nor is a job that is submitted from there.
echo 'return require "brine".liquid { initial = require "brine".sphere {}, voxel = 0.1 }' >ball.lua
srun -n 2 --mpi=pmix "$brine" sim ball.lua --frames 1 --cache step
[[ $(find step -name 'frame.0001.part2.vdb' | wc -l) -eq 1 ]]
[[ $(srun -n 2 "$brine" bake ball.lua -o all.ply 2>&1) == *"only brine sim runs across ranks"* ]]
cat >shell.sh <<'END'
"$BRINE_PROGRAM" sim ball.lua --frames 1 --cache shell
sbatch --ntasks=2 --output=job.log --wrap '"$BRINE_PROGRAM" sim ball.lua --frames 1 --cache job &&
    srun --mpi=pmix "$BRINE_PROGRAM" sim ball.lua --frames 1 --cache inner'
END
script -qec "srun -n 2 --mpi=pmi2 --pty sh -c '[ \$SLURM_PROCID != 0 ] || sh shell.sh'" /dev/null
await is_done
cat job.log
[[ $(find shell job -name 'frame.0001.vdb' | wc -l) -eq 2 ]]
[[ $(find inner -name 'frame.0001.part2.vdb' | wc -l) -eq 1 ]]
