package edit

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca/csar"
)

func (e *editor) existingFile() (string, error) {
	if _, ok := e.Bundle.Files[e.op.File]; !ok {
		return "", Refuse(Gone, "There is no file %q. It may have been renamed or deleted.", e.op.File)
	}
	return e.op.File, nil
}

// newPath cleans the name of a file to come, which must not get in the way of a folder.
func (e *editor) newPath(name string) (string, error) {
	clean, err := csar.CleanPath(name)
	if err != nil {
		return "", Refuse(Invalid, "That cannot be a file's name: %v.", err)
	}
	for other := range e.Bundle.Files {
		if strings.HasPrefix(other, clean+"/") || strings.HasPrefix(clean, other+"/") {
			return "", Refuse(Invalid, "%q and %q cannot both exist: one name would be a file and a folder.", clean, other)
		}
	}
	return clean, nil
}

// changeFiles makes the operation's change whatever change does to a copy of the bundle's files.
func (e *editor) changeFiles(change func(files map[string][]byte)) {
	after := e.State
	after.Bundle.Files = maps.Clone(e.Bundle.Files)
	change(after.Bundle.Files)
	e.out.Change = Between(e.State, after)
}

func (e *editor) addFile() error {
	name, err := e.newPath(e.op.File)
	if err != nil {
		return err
	}
	if _, exists := e.Bundle.Files[name]; exists {
		return Refuse(Invalid, "There is a file %q already.", name)
	}
	return e.writeFile()
}

func (e *editor) writeFile() error {
	name, err := e.newPath(e.op.File)
	if err != nil {
		return err
	}
	content := e.op.Data
	if len(content) == 0 {
		content = []byte(e.op.Text)
	}
	e.changeFiles(func(files map[string][]byte) { files[name] = content })
	e.out.Created = []string{name}
	e.say("Add the file %s", name)
	if _, existed := e.Bundle.Files[name]; existed {
		e.say("Replace the file %s", name)
	}
	return nil
}

func (e *editor) deleteFile() error {
	name, err := e.existingFile()
	if err != nil {
		return err
	}
	if name == e.Bundle.Entry {
		return Refuse(Invalid, "%s is the entry template. Make another file the entry first.", name)
	}
	e.changeFiles(func(files map[string][]byte) { delete(files, name) })
	e.say("Delete the file %s", name)
	return nil
}

func (e *editor) setEntry() error {
	name, err := e.existingFile()
	if err != nil || name == e.Bundle.Entry {
		return err
	}
	if !csar.IsYAML(name) {
		return Refuse(Invalid, "Only a YAML file can be the entry template.")
	}
	e.out.Change.Entry = Swap[string]{From: e.Bundle.Entry, To: name}
	e.say("Make %s the entry template", name)
	return nil
}

func (e *editor) renameFile() error {
	from, err := e.existingFile()
	if err != nil {
		return err
	}
	to, err := e.newPath(e.op.To)
	if err != nil || to == from {
		return err
	}
	if _, exists := e.Bundle.Files[to]; exists {
		return Refuse(Invalid, "There is a file %q already.", to)
	}
	if from == e.Bundle.Entry && !csar.IsYAML(to) {
		return Refuse(Invalid, "The entry template's name must end in .yaml or .yml.")
	}
	e.changeFiles(func(files map[string][]byte) {
		for name, text := range e.Bundle.Files {
			if csar.IsYAML(name) {
				files[name] = e.relink(name, text, from, to)
			}
		}
		files[to] = files[from]
		delete(files, from)
	})
	if from == e.Bundle.Entry {
		e.out.Change.Entry = Swap[string]{From: from, To: to}
	}
	e.say("Rename the file %s to %s", from, to)
	return nil
}

// relink returns the text of a file with its links to other files mended, now that one has moved.
func (e *editor) relink(name string, text []byte, from, to string) []byte {
	doc, err := splice.Parse(text)
	if err != nil || splice.Get(doc.Find(nil), "tosca_definitions_version") == nil {
		return text
	}
	moved := func(file string) string {
		if file == from {
			return to
		}
		return file
	}
	root := doc.Find(nil)
	doc.Everywhere = true
	for _, at := range splice.Search(root, isFileLink) {
		link := splice.Get(root, at...).Value
		target := path.Join(path.Dir(name), link)
		if path.IsAbs(link) {
			target = path.Clean(link[1:])
		}
		if _, exists := e.Bundle.Files[target]; !exists || target != from && (path.Dir(name) == path.Dir(moved(name)) || path.IsAbs(link)) {
			continue
		}
		mended, err := filepath.Rel(path.Dir(moved(name)), moved(target))
		e.try(err)
		if path.IsAbs(link) {
			mended = "/" + to
		}
		e.try(doc.Set(at, splice.Text(filepath.ToSlash(mended))))
	}
	return doc.Bytes()
}

// isFileLink reports whether a scalar stands where TOSCA names a file.
func isFileLink(at splice.Path, n *yaml.Node) bool {
	if n = splice.Resolve(n); n.Kind != yaml.ScalarNode || len(at) < 2 || inValue(at) {
		return false
	}
	last := at[len(at)-1]
	if slices.Contains([]any{"description", "deploy_path", "type"}, last) {
		return false
	}
	return at[0] == "imports" || at[0] == "metadata" && last == "icon" ||
		slices.ContainsFunc(at, func(key any) bool { return key == "artifacts" || key == "interfaces" || key == "implementation" })
}
