package inspector_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"libretto/catalog/form"
	"libretto/designer/edit"
	"libretto/designer/inspector"
	"libretto/internal/corpus"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
	"libretto/internal/tosca/local"
)

const shop = `
node_types:
  Shop:
    derived_from: WebApplication
    properties:
      workers: {type: integer, default: 2}
      motto: {type: string, default: Hello}
      limits: {type: map, entry_schema: integer, required: false}
      hosts: {type: list, entry_schema: string, required: false}
    requirements:
      - data: {capability: Endpoint.Database, node: Database, relationship: ConnectsTo, COUNT: [0, 1]}
TOPOLOGY:
  inputs:
    site: {type: string, default: shop}
    size: {type: integer, default: 1}
  node_templates:
    vm:
      type: Compute
    web:
      type: WebServer
      requirements:
        - host: vm
    app:
      type: Shop
      properties:
        limits:
          cart: 10 # items
          list: 0x20
        hosts: [a, b, c]
      requirements:
        - host: web
`

// inEachDialect runs a test on the shop in TOSCA 1.3 and 2.0.
func inEachDialect(t *testing.T, test func(*session)) {
	for name, source := range map[string]string{
		"1.3": "tosca_definitions_version: tosca_simple_yaml_1_3" + strings.NewReplacer("TOPOLOGY", "topology_template", "COUNT", "occurrences").Replace(shop),
		"2.0": "tosca_definitions_version: tosca_2_0\nimports:\n  - profile: " + tosca.SimpleProfile + strings.NewReplacer("TOPOLOGY", "service_template", "COUNT", "count_range").Replace(shop),
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, source)
			test(s)
			s.sound()
		})
	}
}

func TestValues(t *testing.T) {
	inEachDialect(t, func(s *session) {
		s.show(edit.KindNode, "app")
		s.post("property  workers", "in.workers", " 9007199254740993 ")
		s.post("property  context_root", "in.context_root", "007")
		s.post("property  limits", "in.limits.0", "11")
		s.post("property  hosts", form.ParamAction, form.Action(form.Remove, "in.hosts.1"))
		s.post("property  motto", "in.motto", "Hi")
		s.post("property  motto", "in.motto", "")
		s.contains("workers: 9007199254740993", `context_root: "007"`, "cart: 11 # items", "list: 0x20", "hosts: [a, c]", `motto: ""`)

		editor, outcome := s.try("property  workers", "in.workers", "1,5")
		if outcome.Op != nil || !strings.Contains(editor.Value.Slot().Error, "comma") {
			s.Errorf("a bad number gives %+v, %q", outcome.Op, editor.Value.Slot().Error)
		}
		s.post("property  workers", "in.workers", "")
		if s.draft.Nodes.Get("app").Properties.Has("workers") {
			s.Error("an emptied number stays")
		}

		s.show(edit.KindNode, "vm")
		s.post("property host mem_size", "in.mem_size", "4", "in.mem_size"+form.PartExtra, "GiB")
		value := s.editor("property host mem_size").Value
		s.apply(value.ToInput(value.Slot()), nil)
		call := inspector.Describe(s.editor("property host mem_size").Value.Slot().Function)
		if input := s.draft.Inputs.Get(call.Input); input == nil || tosca.Format(input.Default.Value) != "4 GiB" {
			s.Errorf("the property is shown as %+v", call)
		}
	})
}

func TestFunctions(t *testing.T) {
	inEachDialect(t, func(s *session) {
		s.show(edit.KindNode, "app")
		picks := s.picks("property  workers", "in.workers")
		if picks["size"] == "" || picks["site"] != "" || picks["vm.public_address"] != "" || picks["app.workers"] != "" {
			s.Errorf("on offer for an integer: %v", picks)
		}
		s.pick("property  hosts", "in.hosts.1", "vm.public_address")
		s.post("property  hosts", "in.hosts.0", "z")
		s.pick("property  limits", "in.limits.1", "size")
		s.post("property  motto", inspector.ParamSlot, "in.motto", inspector.ParamText, "Welcome to {site} at {vm.public_address}")
		s.contains("get_attribute: [vm, public_address]", "get_input: size", "concat: [")
		if got := inspector.Describe(s.editor("property  motto").Value.Slot().Function).Text; got != "Welcome to {site} at {vm.public_address}" {
			s.Errorf("the text comes back as %q", got)
		}
		s.post("property  motto", inspector.ParamSlot, "in.motto", inspector.ParamFunction, "")
		if editor, _ := s.try("property  motto", inspector.ParamSlot, "in.motto", inspector.ParamText, "{nobody}"); !strings.Contains(editor.Error, "{nobody}") {
			s.Errorf("an unknown name gives %q", editor.Error)
		}
		s.pick("count", "in.Count", "size")
	})
}

func TestTextFromTheNodeItself(t *testing.T) {
	inEachDialect(t, func(s *session) {
		s.show(edit.KindNode, "app")
		for _, name := range []string{"SELF.motto", "app.motto", "motto"} {
			s.post("property  context_root", inspector.ParamSlot, "in.context_root", inspector.ParamText, "/"+name+"/{"+name+"}")
			s.contains("get_property: [SELF, motto]")
			if got := inspector.Describe(s.editor("property  context_root").Value.Slot().Function).Text; got != "/"+name+"/{SELF.motto}" {
				s.Errorf("{%s} comes back as %q", name, got)
			}
		}
		if _, outcome := s.try("property  motto", inspector.ParamSlot, "in.motto", inspector.ParamText, "{SELF.motto}!"); !strings.Contains(outcome.Problem, "itself") {
			s.Errorf("a value made from itself gives %+v", outcome)
		}
	})
}

func TestAlternativesInAFilter(t *testing.T) {
	inEachDialect(t, func(s *session) {
		s.show(edit.KindNode, "vm")
		s.set("directive", tosca.Select)
		s.post("filter", "subject0", "host.num_cpus", "operand0", "2")
		s.post("filter", "subject1", "os.type", "operand1", "linux")
		s.post("filter", "subject2", "host.mem_size", "operand2", "64 GB")
		if s.draft.Dialect != tosca.V20 {
			if s.editor("filter").Clauses.Rows[2].Join != nil {
				s.Error("1.3 is offered alternatives")
			}
			return
		}
		shape := func() (functions []string) {
			for _, rule := range tosca.Rules(s.draft.Nodes.Get("vm").Filter) {
				functions = append(functions, rule.Clause.Func)
			}
			return functions
		}
		s.post("filter", "join2", "or")
		s.sound()
		if got := shape(); !slices.Equal(got, []string{"greater_or_equal", "or"}) {
			s.Errorf("with an alternative the filter is %q", got)
		}
		// What is left of a pair does not become an alternative to the row above.
		s.post("filter", form.ParamAction, "operand1")
		if got := shape(); !slices.Equal(got, []string{"greater_or_equal", "greater_or_equal"}) {
			s.Errorf("without its other half the filter is %q", got)
		}
	})
}

func TestRequirementsAndFilters(t *testing.T) {
	inEachDialect(t, func(s *session) {
		s.show(edit.KindNode, "app")
		s.set("requirement data 0", "inventory")
		s.press("requirement data 0", "Details of data")
		if _, outcome := s.try("filter", "subject0", "port"); outcome.Op != nil || outcome.Settled {
			s.Errorf("half a condition gives %+v", outcome)
		}
		s.post("filter", "subject0", "port", "operand0", "5432")
		s.post("filter", "subject1", "database_endpoint.protocol", "operator1", "valid_values", "operand1", "tcp, udp")
		s.post("filter", "subject2", "name", "operator2", "equal", "operand2", "{site}")
		if editor, _ := s.try("filter", "operand0", "many"); editor.Error != "“many” must be a whole number." {
			s.Errorf("a bad value gives %q", editor.Error)
		}
		s.post("filter", form.ParamAction, "operand0")
		if rules := tosca.Rules(s.draft.Nodes.Get("app").Requirements[1].Filters...); len(rules) != 2 || len(s.editor("filter").Clauses.Rows) != 3 {
			s.Errorf("%d conditions are left", len(rules))
		}
		s.post("property  credential", "in.credential:set", "1", "in.credential.token", "t")

		s.show(edit.KindNode, "vm")
		s.set("directive", tosca.Select)
		s.post("filter", "subject0", "host.mem_size", "operand0", "4 GB")
		s.sound()
		s.set("directive", "")
		if vm := s.draft.Nodes.Get("vm"); vm.Filter != nil || len(vm.Directives) > 0 {
			s.Error("the node is still selected")
		}
	})
}

func TestOriginOfANode(t *testing.T) {
	inEachDialect(t, func(s *session) {
		s.show(edit.KindNode, "vm")
		s.set("directive", tosca.Substitute)
		if note := s.editor("directive").Note; !strings.Contains(note, "No item of the catalog stands in for Compute") {
			s.Errorf("the note is %q", note)
		}
		s.set("directive", tosca.Select)
		if _, err := s.draft.Editor(s.subject, "property host num_cpus"); err == nil {
			s.Error("a node from the inventory is offered values of its own")
		}

		s.apply(&edit.Op{Op: edit.AddNode, Type: "Database", Name: "db", Directives: []string{tosca.Select}}, nil)
		s.show(edit.KindNode, "app")
		s.pick("property  workers", "in.workers", "db.port")
	})
}

func TestOperationsAndArtifacts(t *testing.T) {
	inEachDialect(t, func(s *session) {
		s.show(edit.KindNode, "app")
		s.post("add operation", "operation", "Standard.create", "file", "https://example.org/a.sh")
		s.post("add artifact", "name", "logo", "file", "https://example.org/a.png")
		s.set("artifact logo", "https://example.org/b.png")
		s.subject = s.editor("operation Standard.create").Link.To
		s.post("add value", "name", "SITE")
		s.pick("argument SITE", "in.SITE", "site")
		s.set("file", "https://example.org/b.sh")
		app := s.draft.Nodes.Get("app")
		create := app.Interfaces.Get("Standard").Operations.Get("create")
		if input, _ := create.Inputs.Get("SITE").Value.Input(); input != "site" || create.Implementation.Primary.Location != "https://example.org/b.sh" {
			s.Errorf("the operation is wrong:\n%s", s.draft.Source)
		}
		s.contains("b.png")
	})
}

func TestDefinitions(t *testing.T) {
	inEachDialect(t, func(s *session) {
		s.post("add output", "name", "address")
		s.pick("value", "in.Value", "vm.public_address")
		s.set("name", "url")
		s.show("", "")
		s.post("add group", "name", "front")
		s.set("members", "web|app")
		s.show("", "")
		s.post("add policy", "name", "nearest", "type", "libretto.Selection")
		s.set("members", "app")
		s.post("property  when_too_few", "in.when_too_few", "wait")
		s.show("", "")
		s.post("add type", "name", "Owner")
		s.post("add property", "name", "mail")
		s.subject.Part = "mail"
		s.post("constraints", "operator0", "pattern", "operand0", ".+@.+")
		s.set("label", "Email address")
		s.show(edit.KindNode, "vm")
		s.post("add derived type", "name", "Machine")
		s.post("add property", "name", "owner", "type", "Owner")
		s.show(edit.KindNode, "vm")
		s.post("property  owner", "in.owner:set", "1", "in.owner.mail", "a@b")
		s.contains("url:", "members: [web, app]", "targets: [app]", "when_too_few: wait", "type: Machine", "mail: a@b")
	})
}

func TestSubstitution(t *testing.T) {
	inEachDialect(t, func(s *session) {
		s.show(edit.KindSubstitution, "")
		s.set("type", "Shop")
		for _, id := range []string{"properties motto", "capability app_endpoint", "requirement data", "requirement dependency"} {
			s.set(id, s.editor(id).Inputs[0].Options[1].Value)
		}
		s.set("requirement dependency", "")
		s.post("filter", "subject0", "workers", "operator0", "less_or_equal", "operand0", "4")
		s.contains("substitution_filter")
		if sub := s.draft.Substitution; len(sub.Properties) != 1 || sub.Properties[0].Parameter != "site" || len(sub.Capabilities) != 1 || len(sub.Requirements) != 1 {
			s.Errorf("the mappings are wrong:\n%s", s.draft.Source)
		}
	})
}

func TestFormHints(t *testing.T) {
	inEachDialect(t, func(s *session) {
		s.post("add input", "name", "tls", "type", "boolean")
		s.post("default", "in.Default", "false")
		s.set("section", "Access")
		s.show(edit.KindInput, "site")
		s.post("default", "in.Default", "")
		s.contains(`default: ""`)
		s.set("label", "Name of the site")
		s.set("choices", "shop = Shop\r\n007 = Agent")
		s.set("control", "radio")
		s.set("shown", "tls")
		s.show(edit.KindInput, "size")
		s.post("constraints", "operator0", "greater_than", "operand0", "0")
		s.set("type", "float")
		s.set("secret", "on")

		s.show(inspector.KindForm, "")
		s.press(inspector.Subject{Kind: edit.KindInput, Name: "size"}.Query(), "Move Size up")
		s.set("section Access", "Who gets in")
		s.set("layout", form.LayoutSteps)
		s.post("add rule", "field", "size", "operand", "8", "message", "Too large.")
		s.post("add rule", "field", "size", "comparison", "!=", "operand", "7")
		s.press("rule 1", "Remove rule 2")
		s.post("add preset", "name", "large")
		s.post("value size", "in.size", "8")
		s.post("value tls", "in.tls", "true")
		s.set("locked", "size")

		f := form.New(s.draft.Template)
		site := f.Field("site")
		if site.Label != "Name of the site" || site.Control != form.Radio || site.Display("007") != "Agent" || site.When == nil {
			s.Errorf("the field is %+v", site)
		}
		if f.Fields[0].Name != "size" || !f.Fields[0].Secret || !f.Steps || f.Sections[1].Help != "Who gets in" || len(f.Rules) != 1 {
			s.Errorf("the form is %+v", f)
		}
		if large := f.Preset("large"); len(large.Values) != 2 || !large.Locks("size") {
			s.Errorf("the preset is %+v", large)
		}
	})
}

func TestLookingAtCorpusFilesChangesNothing(t *testing.T) {
	for _, folder := range []string{"heat-translator", "oasis-community/examples", "oasis-2.0", "oasis-1.0"} {
		err := filepath.WalkDir(corpus.Path(t, folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !csar.IsYAML(path) {
				return err
			}
			if bundle, err := local.Open(path); err == nil {
				if template, _ := check(bundle); !edit.Unreadable(template) {
					lookingChangesNothing(t, inspector.Draft{Template: template, Substitutes: noSubstitutes})
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestManyAssignmentsOfferTheirChoicesOnTheirOwnPanels(t *testing.T) {
	const count = 30
	var uses, nodes strings.Builder
	for i := range count {
		fmt.Fprintf(&uses, "        - dependency: n%d\n", i)
		fmt.Fprintf(&nodes, "    n%d: {type: Compute}\n", i)
	}
	s := start(t, "tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template:\n  node_templates:\n"+nodes.String()+
		"    hub:\n      type: Compute\n      requirements:\n"+uses.String())
	options := func(index int) []inspector.Option {
		return s.editor(fmt.Sprint("requirement dependency ", index)).Inputs[0].Options
	}
	s.show(edit.KindNode, "hub")
	if row, next := options(3), options(count); len(row) != 3 || row[1].Label != "n3" || len(next) != count+2 {
		t.Errorf("a row offers %v, and the next free one %d choices", row, len(next))
	}
	s.subject = *s.editor("requirement dependency 3").Buttons[0].Then
	if own := options(3); len(own) != count+2 {
		t.Errorf("its own panel offers %d choices", len(own))
	}
}
