package inspector

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"libretto/designer/edit"
	"libretto/internal/tosca"
)

// fileInput asks for a file, and suggests those of the bundle.
func (d Draft) fileInput(name, label, value string) *Input {
	in := textInput(name, label, value)
	in.Placeholder = "A file of the draft, or a URL"
	in.Options = options(slices.DeleteFunc(slices.Sorted(maps.Keys(d.Bundle.Files)), func(path string) bool { return path == d.Path })...)
	return in
}

// absence says that the draft lacks a script, or is empty.
func (d Draft) absence(a *tosca.Artifact) string {
	if _, present := d.Bundle.Files[a.Path()]; present || a.Path() == "" || a.Location == "" {
		return ""
	}
	return "The draft has no file " + a.Path() + " yet: add it in the Source view."
}

// An operation is one that a node's type has, with the place where the node
// itself does or would say more of it.
type operation struct {
	*tosca.Operation
	node  *tosca.Node
	iface string
	place place
}

func operationsOf(n *tosca.Node) []operation {
	var all []operation
	for name, iface := range n.Interfaces.All() {
		p := nodePlace(n).at("interfaces", name)
		for _, op := range iface.Operations.Values() {
			here := p.at("operations", op.Name)
			if direct := p.at(op.Name); direct.yaml.Present() {
				here = direct
			}
			all = append(all, operation{op, n, name, here})
		}
	}
	return all
}

func (o operation) title() string { return o.iface + "." + o.Name }

func (o operation) subject() Subject {
	return Subject{Kind: KindOperation, Name: o.node.Name, Part: o.title()}
}

func (o operation) file() string {
	if o.Implementation == nil || o.Implementation.Primary == nil {
		return ""
	}
	return o.Implementation.Primary.Location
}

// replace sets all that the node says of the operation, or for nil removes it.
func (o operation) replace(body any) *edit.Op {
	op := &edit.Op{Op: edit.SetOperation, Node: o.node.Name, Interface: o.iface, Name: o.Name}
	if body != nil {
		op.Value = encode(body)
	}
	return op
}

func (o operation) setFile(file string) (*edit.Op, error) {
	switch implementation := o.place.at("implementation"); {
	case implementation.at("primary", "file").yaml.Present():
		return implementation.at("primary", "file").setText(file)
	case implementation.at("primary").yaml.Present():
		return implementation.at("primary").setText(file)
	case len(o.place.yaml.Keys()) > 0:
		return implementation.setText(file)
	case file == "":
		return o.replace(nil), nil
	}
	return o.replace(file), nil
}

func (d Draft) operations(n *tosca.Node) *Section {
	section := &Section{Title: "Operations", Folded: true, Empty: "Scripts that create, configure, start or stop this node."}
	var free []string
	for _, o := range operationsOf(n) {
		if o.file() == "" && !o.place.yaml.Present() {
			free = append(free, o.title())
			continue
		}
		section.Folded = section.Folded && !o.place.yaml.Present()
		section.Editors = append(section.Editors, &Editor{ID: "operation " + o.title(), Link: &Link{o.Name, o.file(), o.subject()}})
	}
	if len(free) == 0 {
		return section
	}
	section.Adder = &Editor{
		ID: "add operation", Submit: "Add operation",
		Inputs: []*Input{selectInput("operation", "Operation", free[0], options(free...)), d.fileInput("file", "Script", "")},
		apply: func(posted url.Values) (*edit.Op, error) {
			o, found := findOperation(n, text(posted, "operation"))
			if !found || text(posted, "file") == "" {
				return nil, invalid("Choose an operation, and name its script.")
			}
			return o.setFile(text(posted, "file"))
		},
	}
	return section
}

func findOperation(n *tosca.Node, title string) (operation, bool) {
	for _, o := range operationsOf(n) {
		if o.title() == title {
			return o, true
		}
	}
	return operation{}, false
}

func (d Draft) operationPanel(s Subject) *Panel {
	n := d.Nodes.Get(s.Name)
	if n == nil {
		return nil
	}
	o, found := findOperation(n, s.Part)
	if !found {
		return nil
	}
	script := single(d.fileInput("file", "Script", o.file()), o.setFile)
	script.Note = o.Description
	if o.file() != "" && o.place.yaml.Present() {
		script.Note = cmp.Or(d.absence(o.Implementation.Primary), script.Note)
	}
	panel := &Panel{
		Icon: "terminal", Title: o.title(), Subtitle: "Operation", Back: new(nodeSubject(n)),
		Sections: []*Section{{Editors: []*Editor{script}}, d.arguments(o)},
	}
	if o.place.yaml.Present() {
		remove := remover("Remove the operation", o.replace(nil))
		remove.Then = new(nodeSubject(n))
		panel.Buttons = []Button{remove}
	}
	return panel
}

// arguments edits the inputs of an operation.
func (d Draft) arguments(o operation) *Section {
	write := func(name string, v any) (*edit.Op, error) {
		body := object{"inputs": object{name: v}}
		switch argument := o.place.at("inputs", name); {
		case v == nil:
			return argument.unset(), nil
		case len(o.place.yaml.Keys()) > 0:
			return argument.set(v), nil
		case o.place.yaml.Text() != "":
			body["implementation"] = o.place.yaml.Text()
		}
		return o.replace(body), nil
	}
	section := &Section{Title: "Values for the script", Empty: "Values that the script gets when it runs."}
	for name, input := range o.Inputs.All() {
		def := *input
		def.Value, def.Default = nil, input.Preset()
		var own *tosca.Expr
		if o.place.at("inputs", name).yaml.Present() {
			own, def.Default = input.Preset(), nil
		}
		v := d.value(&def, own)
		v.self, v.write = o.node, func(value any) (*edit.Op, error) { return write(name, value) }
		section.Editors = append(section.Editors, v.editor("argument "+name))
	}
	section.Adder = adder("value", nil, func(name string, _ url.Values) (*edit.Op, error) {
		if o.Inputs.Has(name) {
			return nil, invalid("The script gets %s already.", name)
		}
		return write(name, "")
	})
	return section
}

func (d Draft) artifacts(n *tosca.Node) *Section {
	all := nodePlace(n).at("artifacts")
	section := &Section{Title: "Artifacts", Folded: !all.yaml.Present(), Empty: "Files that this node needs, such as an image or a package."}
	types := d.typeOptions(tosca.ArtifactType, nil)
	for name, artifact := range n.Artifacts.All() {
		p := all.at(name)
		editor := single(d.fileInput("artifact "+name, name, artifact.Location), func(file string) (*edit.Op, error) {
			switch {
			case file == "":
				return nil, invalid("An artifact needs a file.")
			case p.at("file").yaml.Present():
				return p.at("file").set(file), nil
			}
			return d.setArtifact(n, name, d.nameOf(artifact.Type), file), nil
		})
		if artifact.Type != nil {
			editor.Note = "Of type " + shortName(artifact.Type) + "."
		}
		if p.yaml.Present() {
			editor.Buttons = []Button{remover("Remove "+name, &edit.Op{Op: edit.SetArtifact, Node: n.Name, Name: name})}
		}
		section.Editors = append(section.Editors, editor)
	}
	usual := ""
	for _, option := range types {
		if usual == "" || strings.HasSuffix(option.Value, "File") {
			usual = option.Value
		}
	}
	more := []*Input{d.fileInput("file", "File", ""), selectInput("type", "Type", usual, types)}
	section.Adder = adder("artifact", more, func(name string, posted url.Values) (*edit.Op, error) {
		if n.Artifacts.Has(name) || text(posted, "file") == "" {
			return nil, invalid("An artifact needs a file, and a name of its own.")
		}
		return d.setArtifact(n, name, text(posted, "type"), text(posted, "file")), nil
	})
	return section
}

func (Draft) setArtifact(n *tosca.Node, name, artifactType, file string) *edit.Op {
	var body any = typed{Type: artifactType, File: file}
	if artifactType == "" {
		body = file
	}
	return &edit.Op{Op: edit.SetArtifact, Node: n.Name, Name: name, Value: encode(body)}
}
