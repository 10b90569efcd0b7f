#!/bin/bash
# Runs a container image, in place of the one that ran under the same name.
set -euo pipefail
docker rm --force -- "$name" 2>/dev/null || true
docker run --detach --restart always --network host --name "$name" -- "$image"
