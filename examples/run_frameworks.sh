#!/usr/bin/env bash
# Install each framework in an environment of its own, run its example, and check the result.
#
#   examples/run_frameworks.sh [--install-only] [torchrl] [tianshou] [agilerl] [rllib]
#
# With no name it takes all four. Environments and trained models go to $FRAMEWORKS_DIR, by default
# ~/.cache/shelem-env/frameworks. PyTorch comes from wherever pip is set to look; for a CPU build,
# set PIP_EXTRA_INDEX_URL as pytorch.org describes.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
home=${FRAMEWORKS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/shelem-env/frameworks}
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-1}
export ORT_DISABLE_TELEMETRY=1 WANDB_MODE=disabled WANDB_ERROR_REPORTING=false
export HF_HUB_OFFLINE=1 HF_HUB_DISABLE_TELEMETRY=1 RAY_USAGE_STATS_ENABLED=0

requirements() {
    case $1 in
        torchrl) echo "torchrl~=0.15.0" ;;
        tianshou) echo "tianshou~=2.1.0" ;;
        agilerl) echo "agilerl~=2.58.0 peft" ;;
        rllib) echo "ray[rllib]~=2.61.0 pytest" ;;
        *) echo "unknown framework '$1'. Choose from: torchrl, tianshou, agilerl, rllib." >&2; return 1 ;;
    esac
}

install() {
    local folder=$home/$1 wanted
    read -ra wanted <<<"$(requirements "$1")"
    [[ -x $folder/bin/pip ]] || "${PYTHON:-python3}" -m venv "$folder"
    "$folder/bin/pip" install --quiet --no-compile torch==2.13.0
    "$folder/bin/pip" install --quiet --no-compile --editable "$root[train]" "${wanted[@]}"
}

run() {
    local python=$home/$1/bin/python
    if [[ $1 == rllib ]]; then
        "$python" -m pytest --quiet "$root/examples/test_rllib_ppo.py"
    else
        time "$python" "$root/examples/$1_ppo.py" --out "$home/$1.onnx"
        "$python" "$root/examples/every_seat.py" "$home/$1.onnx"
    fi
}

install_only=false
if [[ ${1:-} == --install-only ]]; then
    install_only=true
    shift
fi
(($#)) || set -- torchrl tianshou agilerl rllib
for name in "$@"; do
    requirements "$name" >/dev/null
done
for name in "$@"; do
    echo "== $name"
    install "$name"
    $install_only || run "$name"
done
