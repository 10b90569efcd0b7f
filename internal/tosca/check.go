package tosca

import (
	"cmp"
	"slices"
	"sync"

	"gopkg.in/yaml.v3"
)

// Check reads a bundle with all that it imports, and checks it. It reports
// every independent problem, and none that only follows from another.
//
// The phases are: load the files, declare their types, resolve the parents,
// define the types kind by kind, read the topology, and follow the paths in
// functions, which may lead anywhere.
func Check(b Bundle, opts Options) *Template {
	l := &loader{Options: opts, units: map[string]*unit{}}
	entry := l.loadEntry(&b)
	fresh := l.prepare(entry)

	r := &run{entry: entry.file}
	r.checkFiles(fresh)
	t := &Template{File: entry.file, Resolved: l.resolved, Missing: l.missing, bundles: map[*File]*Bundle{}}
	for _, u := range l.order {
		t.bundles[u.file] = u.bundle
	}
	if c := entry.file.checker; c != nil {
		c.topology(t)
	}
	r.finish(fresh)
	t.sortReferences()

	l.store(entry, r)
	used := sync.OnceValue(func() usage { return usageOf(t) })
	for _, u := range l.order {
		t.Files = append(t.Files, u.file)
		t.Problems = append(t.Problems, u.report(opts.Strict, used)...)
	}
	t.Problems = capProblems(t.Problems)
	return t
}

// A run checks a set of files that may import each other.
type run struct {
	entry *File
	// contextual is set once an imported file has looked for a type beyond its
	// own imports, and borrowed once it has found one in the entry.
	contextual, borrowed bool

	// Data types may refer to each other in circles, so the values in them are
	// read once all are defined.
	deferring        bool
	clauses, presets []*Expr
	unread           map[*Expr]func() *Expr

	queries     []query
	suggestions int
}

// A checker checks one file.
type checker struct {
	*run
	*File
	template    *Template // set once the topology is being read
	node        string    // the node template being read
	inCondition bool      // which has the syntax of 2.0 in a file of any version
	errors      int       // how many have been found, listed or not
	notes       int       // the same for warnings
}

func (r *run) checkFiles(files []*File) {
	files = slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return f.Dialect == 0 })
	for _, f := range files {
		f.checker = &checker{run: r, File: f}
		f.checker.header()
		f.checker.declareTypes()
	}
	for _, f := range files {
		f.link()
		f.indexTypes()
	}
	each := func(kind Kind, goal stage) {
		for _, f := range files {
			for _, t := range f.Defined[kind].Values() {
				t.advance(goal)
			}
		}
	}
	for _, f := range files {
		f.checker.checkClashes()
	}
	for kind := range kinds {
		each(kind, derived)
	}
	r.deferring = true
	each(DataType, complete)
	each(ArtifactType, complete)
	for _, f := range files {
		f.checker.defineFunctions()
	}
	r.readDeferred()
	for kind := CapabilityType; kind < kinds; kind++ {
		each(kind, defined)
		each(kind, complete)
	}
}

func (r *run) finish(files []*File) {
	r.followQueries()
	for _, f := range files {
		f.checker = nil
	}
}

var unread = Pending{Reason: "it is not read yet"}

// whenDefined reads an expression at once or, among data types, when all are defined.
func (r *run) whenDefined(queue *[]*Expr, read func() *Expr) *Expr {
	if !r.deferring {
		return read()
	}
	if r.unread == nil {
		r.unread = map[*Expr]func() *Expr{}
	}
	e := &Expr{Value: unread}
	r.unread[e] = read
	*queue = append(*queue, e)
	return e
}

func (r *run) readDeferred() {
	r.deferring = false
	for _, e := range slices.Concat(r.clauses, r.presets) {
		r.force(e)
	}
}

func (r *run) force(e *Expr) {
	if read := r.unread[e]; read != nil {
		delete(r.unread, e)
		*e = *read()
	}
}

// header checks what is at the top of a file, types and topology aside.
func (c *checker) header() {
	b := c.body(c.Root, &fileGrammar, "")
	c.Description, c.Metadata = b.description(), b.metadata()
	if b.find("tosca_definitions_version") > 0 {
		c.bend(CodeVersion, b.key("tosca_definitions_version"), "tosca_definitions_version must be the first key of the file")
	}
	c.templateMetadata()
	for key, value := range c.section(b, "dsl_definitions") {
		if c.Dialect == V20 && deref(value).Anchor == "" && !isMap(value) && !isList(value) {
			c.bend(CodeShape, key, "%q in dsl_definitions has no anchor, so nothing can use it", key.Value)
		}
	}
	if c.Profile == "" {
		c.Profile = c.text(b, "profile")
	}
	c.text(b, "namespace")
	if topology := topologyKey(b); c.Profile != "" && topology != nil {
		// A profile may come with the templates that realise its abstract types.
		report := c.bend
		if field(b.get(topology.Value), "substitution_mappings") != nil {
			report = c.warn
		}
		report(CodeMisplaced, topology, "a file that defines a profile cannot also have a %s", topology.Value)
	}
	c.defineRepositories(b)
}

func topologyKey(b body) *yaml.Node {
	return cmp.Or(b.key("service_template"), b.key("topology_template"))
}

func (c *checker) templateMetadata() {
	for _, name := range []string{"template_name", "template_author"} {
		if n := c.Metadata.Get(name).YAML; c.Dialect == V20 && isScalar(n) && !isNull(n) && !isText(n) {
			c.bend(CodeValue, n, "%s must be text; put it in quotes", name)
		}
	}
	if n := c.Metadata.Get("template_version").YAML; c.Dialect != V20 && isScalar(n) {
		if _, err := ParseVersion(n.Value); err != nil {
			c.bend(CodeValue, n, "template_version %v", err)
		}
	}
}

func (c *checker) defineRepositories(file body) {
	for key, value := range c.section(file, "repositories") {
		if isScalar(value) && !isNull(value) {
			c.repositories.put(c.File, key.Value, c.scalarText(value, "a repository's URL"))
			continue
		}
		b := c.body(value, &repositoryGrammar, key.Value)
		c.require(b, key, "url")
		c.repositories.put(c.File, key.Value, c.text(b, "url"))
	}
}

// checkClashes looks for names that both this file and one that it imports define.
func (c *checker) checkClashes() {
	for _, other := range c.visible[1:] {
		for key := range entries(field(c.Root, "repositories")) {
			if other.repositories.Has(key.Value) && other.identity != c.identity {
				c.bend(CodeDuplicate, key, "repository %q is also defined in %s", key.Value, other.Name)
			}
		}
	}
	for kind := range kinds {
		for _, file := range c.visible[1:] {
			for name, t := range file.Defined[kind].All() {
				switch winner := c.defined(kind, name); {
				case winner.same(t):
				case winner.File == c.File:
					c.warn(CodeDuplicate, winner.Key, "%s type %q hides the one in %s; give that import a namespace to use both", kind, name, file.Name)
				case !slices.Contains(winner.File.visible, file):
					c.bend(CodeDuplicate, field(c.Root, "imports"), "%s type %q is defined in both %s and %s, of which the first is used; give one import a namespace",
						kind, name, winner.File.Name, file.Name)
				}
			}
		}
	}
}
