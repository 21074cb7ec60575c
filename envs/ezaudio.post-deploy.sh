#!/usr/bin/env bash
set -eu

clone="$CONDA_PREFIX/share/EzAudio"
git clone --quiet --filter=blob:none https://github.com/haidog-yaqub/EzAudio "$clone"
git -C "$clone" checkout --quiet 1a5b1e8d403956f417566ac373f745b85831dbde
