package tosca

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// A loader finds and parses the entry and all that it imports.
type loader struct {
	Options
	units             map[string]*unit // by name
	order             []*unit
	answers           map[Ref]answer
	resolved, missing []Ref
}

type answer struct {
	unit *unit
	err  error
}

// A unit is a file in its place in one template's tree of imports.
type unit struct {
	place
	key      cacheKey
	doc      *document
	cached   cached
	file     *File
	edges    []edge
	problems []Problem // with its version and its imports
	failed   bool      // an import was not loaded
}

// A place says where a file is, and so where its relative imports are.
type place struct {
	bundle  *Bundle
	path    string
	label   string // names a bundle from the Resolver
	url     string // the file's own URL, if it came by one
	foreign bool
}

type edge struct {
	namespace string
	to        *unit
}

func (p place) name() string {
	switch {
	case !p.foreign || p.bundle.Read != nil:
		return p.path
	case p.url != "":
		return p.url
	case p.path == p.bundle.Entry:
		return p.label
	}
	return p.label + "/" + p.path
}

func (p place) read() ([]byte, error) {
	if source, ok := p.bundle.Files[p.path]; ok {
		return source, nil
	}
	if p.bundle.Read == nil {
		return nil, ErrNotFound
	}
	source, err := p.bundle.Read(p.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	}
	return source, err
}

func (u *unit) note(severity Severity, code Code, at *yaml.Node, format string, args ...any) *Problem {
	u.problems = append(u.problems, problemAt(severity, code, at, fmt.Sprintf(format, args...)))
	return &u.problems[len(u.problems)-1]
}

func (l *loader) loadEntry(b *Bundle) *unit {
	at := place{bundle: b, path: b.Entry}
	u, err := l.load(at, 0)
	if err != nil {
		u = &unit{place: at, doc: &document{}, file: &File{Name: b.Entry, Path: b.Entry}}
		u.note(Error, CodeMissingImport, &yaml.Node{}, "the template cannot be read: %v", err)
		l.order = append(l.order, u)
	}
	return u
}

func (l *loader) load(at place, depth int) (*unit, error) {
	name := at.name()
	if u := l.units[name]; u != nil {
		return u, nil
	}
	source, err := at.read()
	switch {
	case err != nil:
		return nil, err
	case depth > MaxImportDepth:
		return nil, limitError(fmt.Sprintf("imports are nested deeper than the limit of %d files", MaxImportDepth))
	case len(l.order) > MaxImports:
		return nil, limitError(fmt.Sprintf("more files are imported than the limit of %d", MaxImports))
	}
	u := &unit{place: at, key: cacheKey{name, at.path, maphash.Bytes(hashSeed, source)}}
	if depth > 0 {
		u.cached = l.Cache.get(u.key)
	}
	if u.doc = u.cached.doc; u.doc == nil {
		u.doc = parse(source)
	}
	u.file = &File{Name: name, Path: at.path, Source: source, identity: u.key.identity, imported: depth > 0 || l.AsImport}
	l.units[name], l.order = u, append(l.order, u)
	if u.readVersion(l.order[0].file) {
		if key := topologyKey(body{pairs: pairs(u.doc.root)}); key != nil && depth > 0 {
			u.note(bent, CodeMisplaced, key, "the %s of an imported file is ignored", key.Value)
		}
		l.loadImports(u, depth)
	}
	return u, nil
}

type limitError string

func (e limitError) Error() string { return string(e) }

func dialectOf(version string) Dialect {
	for d := V10; d <= V20; d++ {
		number := strings.ReplaceAll(strings.TrimPrefix(d.String(), "tosca_simple_yaml_"), "_", ".")
		if version == d.String() || d != V20 && version == "http://docs.oasis-open.org/tosca/ns/simple/yaml/"+number {
			return d
		}
	}
	switch version {
	case nfvProfile, "tosca_simple_profile_for_nfv_1_0", "tosca_simple_yaml_1_0_0":
		return V10
	}
	return 0
}

// readVersion reports whether the file is TOSCA that can be read on.
func (u *unit) readVersion(entry *File) bool {
	root, f := u.doc.root, u.file
	if root == nil {
		return false
	}
	if !isMap(root) {
		u.note(Error, CodeVersion, root, "this is not a TOSCA file: it must start with tosca_definitions_version")
		return false
	}
	f.Root = root
	version := field(root, "tosca_definitions_version")
	if version == nil && f != entry && entry.Dialect != V20 && isDefinition(root, &fileGrammar) {
		u.note(bent, CodeVersion, root, "tosca_definitions_version is missing, so that of the template is used")
		f.Dialect, f.simple = entry.Dialect, entry.simple
		return true
	}
	if version == nil {
		u.note(Error, CodeVersion, root, "tosca_definitions_version is missing; start the file with \"tosca_definitions_version: %s\" or %q", V20, V13)
		return false
	}
	switch f.Dialect = dialectOf(version.Value); {
	case strings.HasPrefix(version.Value, "alien_dsl_"):
		u.note(bent, CodeVersion, version, "%s is Alien4Cloud's dialect, and is read as %s", version.Value, V10)
		f.Dialect, f.simple = V10, simpleProfile(V10)
	case f.Dialect == 0:
		known := []string{V20.String(), V13.String(), V12.String(), V11.String(), V10.String()}
		u.note(Error, CodeVersion, version, "%q is not a version of TOSCA, which are %s", version.Value, listOf(known, "and")).
			suggest(nearest(version.Value, known))
		return false
	case strings.Contains(version.Value, "nfv"):
		f.simple = builtIn(nfvProfile)
	case f.Dialect != V20:
		f.simple = simpleProfile(f.Dialect)
	}
	return true
}

// find loads what an import names. If nobody has it, it says what to ask for.
func (l *loader) find(from *unit, spec importSpec, depth int) (*unit, Ref, error) {
	if spec.profile != "" {
		return l.resolve(Ref{Profile: spec.profile}, depth)
	}
	location := spec.location
	if spec.repository != "" {
		location = strings.TrimSuffix(spec.repository, "/") + "/" + strings.TrimPrefix(location, "/")
	}
	if rest, ok := strings.CutPrefix(location, "file:"); ok {
		location = strings.TrimPrefix(rest, "//")
	}
	if strings.Contains(location, "://") {
		return l.resolve(Ref{URL: location}, depth)
	}
	at := from.place
	at.url = relativeURL(from.url, location)
	paths := from.candidates(strings.ReplaceAll(location, `\`, "/"))
	if decoded, err := url.PathUnescape(location); err == nil && decoded != location {
		paths = append(paths, from.candidates(decoded)...)
	}
	for _, at.path = range paths {
		if u, err := l.load(at, depth); !errors.Is(err, ErrNotFound) {
			return u, Ref{}, err
		}
	}
	switch {
	case builtIn(location) != nil: // 1.x has no other way to name a profile
		return l.resolve(Ref{Profile: location}, depth)
	case from.file.simple != nil && strings.HasPrefix(location, "tosca-normative-types:"): // as Alien4Cloud names them
		return l.resolve(Ref{Profile: from.file.simple.Profile}, depth)
	case at.url != "":
		return l.resolve(Ref{URL: at.url}, depth)
	case at.bundle.Read != nil:
		return l.resolve(Ref{Path: location}, depth)
	}
	return l.resolve(Ref{Path: paths[0]}, depth)
}

// candidates returns the paths that a relative location may mean. As in any
// URL, ".." stops at the root, so no import leaves its bundle.
func (p place) candidates(location string) []string {
	within := func(dir string) string { return path.Join("/", dir, location)[1:] }
	root, dir := path.Dir(p.bundle.Entry), path.Dir(p.path)
	switch onDisk := p.bundle.Read != nil; {
	case onDisk && path.IsAbs(location):
		return []string{path.Join(root, location), path.Clean(location)}
	case onDisk:
		return []string{path.Join(dir, location), path.Join(root, within(strings.TrimPrefix(dir, root)))}
	case path.IsAbs(location):
		return []string{within("")}
	}
	// Packagers often write paths from the archive's root.
	return []string{within(dir), within("")}
}

func relativeURL(base, location string) string {
	from, err := url.Parse(base)
	if base == "" || err != nil {
		return ""
	}
	return from.ResolveReference(&url.URL{Path: location}).String()
}

func (l *loader) resolve(ref Ref, depth int) (*unit, Ref, error) {
	if f := builtIn(ref.Profile); f != nil {
		return &unit{key: cacheKey{name: f.Name}, file: f}, ref, nil
	}
	if known, ok := l.answers[ref]; ok {
		return known.unit, ref, known.err
	}
	a := answer{err: ErrNotFound}
	if l.Resolver != nil {
		var b Bundle
		if b, a.err = l.Resolver.Resolve(ref); a.err == nil {
			if !slices.Contains(l.resolved, ref) {
				l.resolved = append(l.resolved, ref)
			}
			a.unit, a.err = l.load(place{bundle: &b, path: b.Entry, label: ref.String(), url: ref.URL, foreign: true}, depth)
		}
	}
	if errors.Is(a.err, ErrNotFound) {
		l.missing = append(l.missing, ref)
	}
	if l.answers == nil {
		l.answers = map[Ref]answer{}
	}
	l.answers[ref] = a
	return a.unit, ref, a.err
}

// prepare takes from the cache what is checked already, joins the files up,
// and returns those that still need checking.
func (l *loader) prepare(entry *unit) (fresh []*File) {
	l.reuse(entry)
	var units []*unit
	for _, u := range l.order {
		if u.file != u.cached.file {
			units, fresh = append(units, u), append(fresh, u.file)
		}
	}
	anyFailed := slices.ContainsFunc(l.order, func(u *unit) bool { return u.failed })
	for _, u := range units {
		for _, e := range u.edges {
			u.file.imports = append(u.file.imports, importedFile{e.namespace, e.to.file})
		}
		u.file.incomplete = anyFailed && u.reachesFailure(map[*unit]bool{})
	}
	return fresh
}

func (u *unit) reachesFailure(seen map[*unit]bool) bool {
	if seen[u] {
		return false
	}
	seen[u] = true
	return u.failed || slices.ContainsFunc(u.edges, func(e edge) bool { return e.to.reachesFailure(seen) })
}
