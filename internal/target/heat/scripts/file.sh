#!/bin/bash
# Puts a file in its place, from an address or from its content in Base64.
set -euo pipefail
[[ $path == */ || -d $path ]] && path=${path%/}/$name
mkdir -p -- "$(dirname -- "$path")"
if [[ -n ${url:-} ]]; then
  curl --fail --silent --show-error --location --output "$path" --url "$url"
else
  base64 --decode <<<"$content" >"$path"
fi
