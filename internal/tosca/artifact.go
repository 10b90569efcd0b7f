package tosca

import (
	"cmp"

	"gopkg.in/yaml.v3"
)

func (c *checker) defineArtifacts(owner body, table *Table[*Artifact], sc *scope) {
	for key, value := range c.section(owner, "artifacts") {
		if isScalar(value) {
			c.bendIn2(CodeShape, value, "artifact %q needs a type and a file", key.Value)
		}
		a := c.artifact(key, value, sc)
		a.Name = key.Value
		table.put(c.File, a.Name, a)
	}
}

// artifact reads a definition, or just the name of a file. key may be nil.
func (c *checker) artifact(key, value *yaml.Node, sc *scope) *Artifact {
	a := &Artifact{Origin: c.origin(key, value)}
	if isScalar(value) {
		a.Location = c.scalarText(value, "an artifact's file")
		return a
	}
	at := cmp.Or(key, value)
	b := c.body(value, &artifactGrammar, cmp.Or(Metadata{key}.Text(), Metadata{field(value, "file")}.Text()))
	a.Description, a.DeployPath = b.description(), c.text(b, "deploy_path")
	a.Version = cmp.Or(c.text(b, "artifact_version"), c.text(b, "version"))
	a.Checksum, a.Algorithm = c.text(b, "checksum"), c.text(b, "checksum_algorithm")
	if a.Checksum != "" && a.Algorithm == "" {
		c.bend(CodeMissingKey, b.key("checksum"), "a checksum needs a checksum_algorithm")
	}
	if file := b.get("file"); isFunction(file) {
		a.Computed = c.value(file, primitive(StringBase), label{noun: "an artifact's file"}, sc)
	} else if c.require(b, at, "file") {
		a.Location = c.text(b, "file")
	}
	if n := b.get("type"); n != nil {
		a.Type = c.typeOr(ArtifactType, n, c.failUnless(c.Dialect != V20))
		a.Type.advance(complete)
	} else if !b.broken {
		c.bend(CodeMissingKey, at, "%s needs a value for \"type\"", b.what())
	}
	if name := c.text(b, "repository"); name != "" {
		a.Repository = c.repository(name, b.get("repository"))
	}
	// A type that defines no properties leaves them to whoever processes the artifact.
	if a.Type != nil && a.Type.Properties.Len() > 0 && !c.deferring {
		c.assign(b, "properties", &a.Properties, &a.Type.Properties, a.Type, at, sc)
	} else {
		c.assign(b, "properties", &a.Properties, nil, nil, at, sc)
	}
	return a
}

func (c *checker) repository(name string, at *yaml.Node) string {
	var known []string
	for _, file := range c.visible {
		if file.repositories.Has(name) {
			return file.repositories.Get(name)
		}
		known = append(known, file.repositories.Names()...)
	}
	url := inNamespace(c.File, name, func(f *File, name string) *string {
		if url := f.repositories.Get(name); url != "" {
			return &url
		}
		return nil
	})
	if url != nil {
		return *url
	}
	if !c.incomplete {
		c.bend(CodeUnknownName, at, "there is no repository %q", name).suggest(c.nearest(name, known))
	}
	return name
}

func (c *checker) implementation(n *yaml.Node, sc *scope) *Implementation {
	use := func(n *yaml.Node) *Artifact {
		if isScalar(n) && sc.artifacts != nil && sc.artifacts.Has(deref(n).Value) {
			return sc.artifacts.Get(deref(n).Value)
		}
		return c.artifact(nil, n, sc)
	}
	if !isMap(n) || field(n, "file") != nil {
		return &Implementation{Primary: use(n)}
	}
	b := c.body(n, &implementationGrammar, "")
	i := &Implementation{Host: c.text(b, "operation_host")}
	if primary := b.get("primary"); primary != nil {
		i.Primary = use(primary)
	}
	for _, dependency := range c.list(b, "dependencies") {
		i.Dependencies = append(i.Dependencies, use(dependency))
	}
	if timeout := b.get("timeout"); timeout != nil {
		i.Timeout, _ = c.literal(timeout, primitive(IntegerBase), label{noun: "timeout"}).(int64)
	}
	return i
}
