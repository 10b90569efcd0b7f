#!/bin/sh
# Copies into a folder the licences of all that is built into the program for $GOOS and $GOARCH.
# Run it in the repository's root.
set -eu
to=$1

modules=$(CGO_ENABLED=0 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/libretto)
printf '%s\n' "$modules" "go $(go env GOROOT)" | sort -u | while read -r module folder; do
	files=$(find -H "$folder" -maxdepth 1 -type f ! -name '*.go' \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \))
	if [ -z "$files" ]; then
		echo "$module has no licence file in $folder" >&2
		exit 1
	fi
	mkdir -p "$to/$module"
	echo "$files" | while read -r file; do install -m 644 "$file" "$to/$module"; done
done

mkdir -p "$to/browser"
cp static/vendor/*.LICENSE.txt "$to/browser"
