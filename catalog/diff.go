package catalog

import (
	"bytes"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"libretto/catalog/change"
	"libretto/internal/library"
)

// Compare says in plain words how after differs from before.
func Compare(before, after *Content) change.Changes {
	changes := change.Compare(change.Side{Template: before.Template, Form: before.Form}, change.Side{Template: after.Template, Form: after.Form})
	for _, file := range changedFiles(before, after) {
		if file.Path != after.Bundle.Entry && file.Path != before.Bundle.Entry {
			text := map[change.Kind]string{change.Added: "is new", change.Removed: "is removed", change.Changed: "is changed"}[file.Kind]
			changes = append(changes, change.Change{Kind: file.Kind, Level: change.Patch, Subject: change.File, Name: file.Path, Text: text})
		}
	}
	for _, pin := range after.Pins {
		if slices.ContainsFunc(before.Pins, func(old library.Pin) bool { return old.Import == pin.Import && old.Digest != pin.Digest }) {
			changes = append(changes, change.Change{
				Kind: change.Changed, Level: change.Patch, Subject: "import", Name: pin.Import, Text: "has changed in the library",
			})
		}
	}
	return changes
}

// A FileDiff is how one file differs.
type FileDiff struct {
	Path    string      `json:"path"`
	Kind    change.Kind `json:"kind"`
	Unified string      `json:"unified" doc:"Empty for a file that is not text, or is too large to compare."`
}

// maxDiffed is the size up to which a file is compared line by line.
const maxDiffed = 2 << 20

// changedFiles lists the entry first. before may be empty.
func changedFiles(before, after *Content) []FileDiff {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(before.Bundle.Files)), maps.Keys(after.Bundle.Files))
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == after.Bundle.Entry })
	slices.Sort(paths)
	var files []FileDiff
	for _, path := range append([]string{after.Bundle.Entry}, slices.Compact(paths)...) {
		old, had := before.Bundle.Files[path]
		now, has := after.Bundle.Files[path]
		switch {
		case !had:
			files = append(files, FileDiff{Path: path, Kind: change.Added})
		case !has:
			files = append(files, FileDiff{Path: path, Kind: change.Removed})
		case !bytes.Equal(old, now):
			files = append(files, FileDiff{Path: path, Kind: change.Changed})
		}
	}
	return files
}

// DiffFiles returns the text diff of each file that differs, the entry first. It reads only the bundles.
func DiffFiles(before, after *Content) []FileDiff {
	files := changedFiles(before, after)
	for i, file := range files {
		old, now := before.Bundle.Files[file.Path], after.Bundle.Files[file.Path]
		if isShortText(old) && isShortText(now) {
			files[i].Unified = udiff.Unified(file.Path, file.Path, string(old), string(now))
		}
	}
	return files
}

func isShortText(data []byte) bool {
	return len(data) <= maxDiffed && utf8.Valid(data) && bytes.IndexByte(data, 0) < 0
}
