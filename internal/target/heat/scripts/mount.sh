#!/bin/bash
# Mounts a volume. It is formatted only if it holds nothing yet.
set -euo pipefail

for _ in $(seq 60); do
  device=$(find /dev/disk/by-id -name "*${volume_id:0:20}*" ! -name '*-part*' -print -quit 2>/dev/null || true)
  [[ -n $device ]] && break
  sleep 2
done
[[ -n $device ]] || { echo "volume $volume_id did not appear" >&2; exit 1; }

# blkid exits with 2 where it finds nothing.
found=0
blkid --probe "$device" >/dev/null || found=$?
if ((found == 2)); then
  if [[ $fs_type == swap ]]; then mkswap "$device"; else mkfs -t "$fs_type" "$device"; fi
fi

point=none
if [[ $fs_type != swap ]]; then
  mkdir -p -- "$location"
  point=${location// /\\040}
fi
line="$device $point auto defaults,nofail 0 0"
[[ $fs_type == swap ]] && line=${line/ auto / swap }
grep -qxF -- "$line" /etc/fstab || printf '%s\n' "$line" >>/etc/fstab
if [[ $fs_type == swap ]]; then swapon --all; else mountpoint -q -- "$location" || mount -- "$device" "$location"; fi
