// Package local reads templates and their imports from this machine's files,
// for the command line. The portal never uses it.
package local

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

// Open reads a template, a CSAR or the folder of an unpacked one. A template's
// imports are read from disk as they are needed, and messages name files by
// the paths that lead to them from here.
func Open(name string) (tosca.Bundle, error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return csar.ReadFile(name)
	}
	source, err := readFile(name)
	if err != nil {
		return tosca.Bundle{}, err
	}
	if csar.IsArchive(source) {
		return csar.ReadFile(name)
	}
	b := tosca.Single(filepath.ToSlash(filepath.Clean(name)), source)
	b.Read = readFile
	return b, nil
}

// readFile stops just past the size that Check refuses.
func readFile(name string) ([]byte, error) {
	f, err := os.Open(filepath.FromSlash(name))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, tosca.MaxFileSize+1))
}

// A Resolver finds imports in folders and files that the user has named. It
// fetches nothing, and is not safe for concurrent use.
type Resolver struct {
	// Profiles are folders that are searched, to any depth, for the file that
	// declares a profile. The first one found is used.
	Profiles []string
	// Map gives the file for a URL, or the folder for all URLs below one.
	Map map[string]string

	profiles map[string]string
}

// Resolve implements tosca.Resolver.
func (r *Resolver) Resolve(ref tosca.Ref) (tosca.Bundle, error) {
	if name := r.mapped(ref.String()); name != "" {
		b, err := Open(name)
		if errors.Is(err, fs.ErrNotExist) && r.Map[ref.String()] == "" {
			err = tosca.ErrNotFound // a mapped folder need not have everything
		}
		return b, err
	}
	if ref.Profile == "" {
		return tosca.Bundle{}, tosca.ErrNotFound
	}
	if r.profiles == nil {
		if err := r.findProfiles(); err != nil {
			return tosca.Bundle{}, err
		}
	}
	if name := r.profiles[ref.Profile]; name != "" {
		return Open(name)
	}
	return tosca.Bundle{}, tosca.ErrNotFound
}

// mapped returns the file for a URL by the longest entry that covers it, or "".
func (r *Resolver) mapped(url string) string {
	if name, ok := r.Map[url]; ok {
		return name
	}
	for _, prefix := range slices.Backward(slices.Sorted(maps.Keys(r.Map))) {
		if rest, ok := strings.CutPrefix(url, strings.TrimSuffix(prefix, "/")+"/"); ok && filepath.IsLocal(rest) {
			return filepath.Join(r.Map[prefix], rest)
		}
	}
	return ""
}

func (r *Resolver) findProfiles() error {
	r.profiles = map[string]string{}
	for _, folder := range r.Profiles {
		// The separator makes the walk enter a folder that is a link.
		err := filepath.WalkDir(folder+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || !csar.IsYAML(name) {
				return err
			}
			source, err := readFile(name)
			if profile := declaredProfile(source); profile != "" && r.profiles[profile] == "" {
				r.profiles[profile] = name
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("looking for profiles: %w", err)
		}
	}
	return nil
}

// declaredProfile parses only the lines of the key "profile", as profiles can be large.
func declaredProfile(source []byte) string {
	var entry []byte
	for line := range bytes.Lines(bytes.TrimPrefix(source, []byte("\uFEFF"))) {
		if entry != nil && line[0] != ' ' {
			break
		}
		if entry != nil || bytes.HasPrefix(bytes.TrimLeft(line, `"'`), []byte("profile")) {
			entry = append(entry, line...)
		}
	}
	data, _ := tosca.ParseData("", entry) // a file that cannot be read declares nothing
	top, _ := data.(map[string]any)
	return tosca.Format(top["profile"])
}
