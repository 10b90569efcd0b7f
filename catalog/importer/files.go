package importer

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"libretto/catalog"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

// read returns the bundle at a path. A single template can read on in the folder.
func (im *Importer) read(source string) (b tosca.Bundle, single bool, err error) {
	if info, err := fs.Stat(im.Folder, source); err == nil && info.IsDir() {
		folder, err := fs.Sub(im.Folder, source)
		if err == nil {
			b, err = csar.ReadFS(folder)
		}
		return b, false, err
	}
	data, err := im.readFile(source)
	if err != nil {
		return b, false, err
	}
	if csar.IsArchive(data) {
		b, err = csar.Read(source, data)
		return b, false, err
	}
	if isArchive(source) {
		return b, false, errors.New("the file is neither a zip file nor a tarball")
	}
	b = tosca.Single(source, data)
	b.Read = im.readFile
	return b, true, nil
}

func (im *Importer) readFile(name string) ([]byte, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrNotExist
	}
	file, err := im.Folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, csar.MaxSize+1))
	if len(data) > csar.MaxSize {
		return nil, fmt.Errorf("%s is %w of %d MiB", name, csar.ErrLimit, csar.MaxSize>>20)
	}
	return data, err
}

// withImports returns a bundle that holds all the files that b imports by
// path, and the template as far as it can be checked without the library.
func withImports(b tosca.Bundle) (tosca.Bundle, *tosca.Template) {
	whole := tosca.Bundle{Entry: b.Entry, Files: maps.Clone(b.Files)}
	if read := b.Read; read != nil {
		if whole.Files == nil {
			whole.Files = map[string][]byte{}
		}
		b.Read = func(name string) ([]byte, error) {
			data, err := read(name)
			if err == nil {
				whole.Files[name] = data
			}
			return data, err
		}
	}
	return whole, tosca.Check(b, tosca.Options{})
}

// withArtifacts adds the artifacts and the icon that lie beside a template.
func (im *Importer) withArtifacts(b tosca.Bundle, t *tosca.Template) tosca.Bundle {
	names := []string{catalog.IconPath(b, t)}
	for _, artifact := range artifactsOf(t) {
		if artifact != nil && artifact.File != nil && b.Files[artifact.File.Name] != nil {
			names = append(names, artifact.Path())
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		// What is not there may be an image's name, or be supplied by a target.
		if data, err := im.readFile(name); err == nil {
			b.Files[name] = data
		}
	}
	return rooted(b)
}

func artifactsOf(t *tosca.Template) []*tosca.Artifact {
	var all []*tosca.Artifact
	addOperations := func(e *tosca.Entity) {
		for _, face := range e.Interfaces.Values() {
			for _, operation := range slices.Concat(face.Operations.Values(), face.Notifications.Values()) {
				if does := operation.Implementation; does != nil {
					all = append(append(all, does.Primary), does.Dependencies...)
				}
			}
		}
	}
	for _, node := range t.Nodes.Values() {
		all = append(all, node.Artifacts.Values()...)
		addOperations(&node.Entity)
		for _, requirement := range node.Requirements {
			addOperations(requirement.Relationship)
		}
	}
	for _, group := range t.Groups.Values() {
		addOperations(&group.Entity)
	}
	return all
}

// rooted moves a bundle's root to the innermost folder that holds all its files.
func rooted(b tosca.Bundle) tosca.Bundle {
	// Folders above the old root have no known names, so any will do.
	above := "/"
	for name := range b.Files {
		for strings.Count(name, "../") >= strings.Count(above, "/") {
			above += "folder/"
		}
	}
	root := path.Dir(path.Join(above, b.Entry))
	for name := range b.Files {
		for root != "/" && !strings.HasPrefix(path.Join(above, name), root+"/") {
			root = path.Dir(root)
		}
	}
	inside := func(name string) string {
		return strings.TrimPrefix(strings.TrimPrefix(path.Join(above, name), root), "/")
	}
	files := make(map[string][]byte, len(b.Files))
	for name, data := range b.Files {
		files[inside(name)] = data
	}
	return tosca.Bundle{Entry: inside(b.Entry), Files: files}
}
