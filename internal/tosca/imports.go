package tosca

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// An importSpec is one entry of a file's imports.
type importSpec struct {
	at                *yaml.Node
	profile, location string
	repository        string // its URL
	namespace         string
}

func (l *loader) loadImports(u *unit, depth int) {
	// Imports resolve anew each time, so their problems are kept off the File,
	// which may be cached.
	scratch := *u.file
	c := &checker{run: &run{}, File: &scratch}
	file := body{pairs: pairs(u.doc.root)}
	u.failed = !isNull(file.get("imports")) && !isList(file.get("imports"))
	for _, n := range c.list(file, "imports") {
		spec, ok := c.importSpec(deref(n))
		if !ok {
			u.failed = true
			continue
		}
		to, ref, err := l.find(u, spec, depth+1)
		if err != nil {
			c.importFailed(spec, ref, err)
		} else {
			u.edges = append(u.edges, edge{spec.namespace, to})
		}
		u.failed = u.failed || err != nil || to.file.Dialect == 0
	}
	u.problems = append(u.problems, scratch.problems...)
}

func (c *checker) importFailed(spec importSpec, ref Ref, err error) {
	var limit limitError
	switch {
	case errors.As(err, &limit):
		c.fail(CodeLimit, spec.at, "%v", err)
	case !errors.Is(err, ErrNotFound):
		c.fail(CodeImport, spec.at, "%q cannot be imported: %v", cmp.Or(spec.profile, spec.location), err)
	case ref.Profile != "":
		p := c.fail(CodeMissingImport, spec.at, "the profile %q is not known", ref.Profile)
		p.Name = ref.Profile
		p.suggest(nearest(ref.Profile, []string{SimpleProfile, "libretto"}))
	case ref.URL != "":
		c.fail(CodeMissingImport, spec.at, "the import %q is not at hand, and is not fetched; supply a copy under that URL", ref.URL).Name = ref.URL
	default:
		c.fail(CodeMissingImport, spec.at, "the imported file %q is missing", spec.location).Name = ref.Path
	}
}

func (c *checker) importSpec(n *yaml.Node) (importSpec, bool) {
	if content := pairs(n); len(content) == 2 && !slices.Contains(importGrammar.all(), content[0].Value) {
		if c.Dialect > V11 {
			c.bend(CodeShape, content[0], "imports have no names since TOSCA 1.2; leave out %q", content[0].Value)
		}
		n = deref(content[1])
	}
	if isScalar(n) && !isNull(n) {
		return importSpec{at: n, location: n.Value}, true
	}
	before := c.errors
	b := c.body(n, &importGrammar, "")
	spec := importSpec{
		at:        cmp.Or(b.get("url"), b.get("file"), b.get("profile"), n),
		profile:   c.text(b, "profile"),
		location:  cmp.Or(c.text(b, "url"), c.text(b, "file")),
		namespace: cmp.Or(c.text(b, "namespace"), c.text(b, "namespace_prefix")),
	}
	switch {
	case c.errors > before:
	case spec.profile == "" && spec.location == "" && c.Dialect == V20:
		c.fail(CodeMissingKey, n, "an import needs a url or a profile")
	case spec.profile == "" && spec.location == "":
		c.fail(CodeMissingKey, n, "an import needs a file")
	case spec.profile != "" && spec.location != "":
		c.fail(CodeImport, n, "an import has a url or a profile, not both")
	case b.get("repository") != nil:
		spec.repository = c.importRepository(b, spec)
	case b.get("url") != nil && strings.HasPrefix(spec.location, "../"):
		c.bendIn2(CodeImport, spec.at, "a url that leads out of its folder needs a scheme; write %q", "file:"+spec.location)
	}
	return spec, c.errors == before
}

func (c *checker) importRepository(b body, spec importSpec) string {
	name, repositories := c.text(b, "repository"), Metadata{field(c.Root, "repositories")}
	repository := repositories.Get(name)
	switch {
	case spec.profile != "":
		c.fail(CodeImport, b.key("repository"), "a repository goes with a url, not with a profile")
	case !repository.Present():
		c.fail(CodeUnknownName, b.get("repository"), "there is no repository %q", name).suggest(nearest(name, repositories.Keys()))
	case strings.Contains(spec.location, "://"):
		c.bend(CodeImport, b.key("repository"), "the import has a full URL, so its repository is ignored")
		return ""
	}
	return cmp.Or(repository.Text(), repository.Get("url").Text())
}
