package tosca_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"libretto/internal/tosca"
)

func TestWaysOfSavingAFileChangeNothing(t *testing.T) {
	clean := header13 + "topology_template:\n  node_templates:\n    größe: {type: DBMS, properties: {prot: 1}}\n"
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, variant := range map[string]struct {
		source string
		line   int
	}{
		"clean":           {clean, 4},
		"byte-order mark": {"\uFEFF" + clean, 4},
		"CRLF":            {strings.ReplaceAll(clean, "\n", "\r\n"), 4},
		"no last newline": {strings.TrimSpace(clean), 4},
		"document marks":  {"---\n" + clean + "...\n", 5},
		"empty document":  {clean + "---\n", 4},
		"YAML 1.2":        {"%YAML 1.2\n---\n" + clean, 6},
		"UTF-16":          {string(wide), 4},
	} {
		want := fmt.Sprintf(`main.yaml:%d:38: node "größe" has no property "prot"; did you mean "port"?`, variant.line)
		if err := check(variant.source).Err(); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestValuesKeepTheirText(t *testing.T) {
	for _, c := range []struct{ typ, written, want string }{
		{"version", "1.10", "1.10"},
		{"version", "14.04", "14.04"},
		{"string", "007", "007"},
		{"string", "no", "no"},
		{"string", "1.10", "1.10"},
		{"string", "True", "True"},
		{"string", "2024-04-14", "2024-04-14"},
		{"string", `"a\/b\\/c"`, `a/b\/c`},
		{"string", `'a\/b'`, `a\/b`},
		{"string", "{concat: [v, 1.10]}", "v1.10"},
		{"integer", "9007199254740993", "9007199254740993"},
		{"integer", "0x10", "16"},
		{"integer", "010", "10"},
		{"timestamp", "2001-12-14 21:59:43.10 -5", "2001-12-14 21:59:43.10 -5"},
		{"scalar-unit.size", "4gb", "4 GB"},
	} {
		template := mustCheck(t, header13+"topology_template:\n  inputs:\n    x:\n      type: "+c.typ+"\n      default: "+c.written)
		if v, err := tosca.Eval(template.Inputs.Get("x").Default, nil); err != nil || tosca.Format(v) != c.want {
			t.Errorf("%s %s: got %v, %v; want %s", c.typ, c.written, v, err, c.want)
		}
	}
}

func TestRequiredNoMeansOptional(t *testing.T) {
	template := mustCheck(t, header13+"topology_template: {inputs: {x: {type: string, required: no}}}")
	if template.Inputs.Get("x").Required || len(template.Problems) != 1 {
		t.Errorf("required is %t, with %v", template.Inputs.Get("x").Required, template.Problems)
	}
}

func TestMergesLetTheNearestKeyWin(t *testing.T) {
	template := mustCheck(t, header13+`dsl_definitions:
  a: &a {x: 1, y: 1, z: 1}
  b: &b {<<: *a, y: 2}
topology_template: {inputs: {m: {type: map, default: {x: 3, <<: [*b, *a]}}}}`)
	want := map[string]any{"x": int64(3), "y": int64(2), "z": int64(1)}
	if got := template.Inputs.Get("m").Default.Value; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUnreadableFilesNameTheCause(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x]\n")
	for i := 1; i < 40; i++ {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	var crowd strings.Builder
	for i := range tosca.MaxNodes + 1 {
		fmt.Fprintf(&crowd, "    n%d: x\n", i)
	}
	nodes := "topology_template:\n  node_templates:\n"
	for _, c := range []struct {
		source string
		code   tosca.Code
		want   string
	}{
		{nodes + "    a: {type: Compute}\n    a: {type: Compute}\n", tosca.CodeDuplicate, `5:5: the key "a" is given twice; it is first on line 4`},
		{nodes + "    a:\n\t  type: Compute\n", tosca.CodeSyntax, "5:1: this line is indented with a tab"},
		{nodes + "    a:\n      type: Compute\n\t  description: x\n", tosca.CodeSyntax, "6:1: this line is indented with a tab"},
		{nodes + "    a:\n      type: Compute\n\n    # b\n     b: 1\n\n    # c\n    c: 2\n", tosca.CodeSyntax, "8:6: this line does not fit"},
		{"description: a: b\nmetadata: {}\n", tosca.CodeSyntax, "2:1: a key cannot start here"},
		{"description: \"open\nmetadata: {}\n", tosca.CodeSyntax, "2:1: a quoted text is not closed"},
		{"metadata: {a: b\ndescription: c\n", tosca.CodeSyntax, "2:1: a list or map in brackets is not closed"},
		{"metadata: {}\ndescription: caf\xe9 au lait\nimports: []\n", tosca.CodeSyntax, "3:1: this is not UTF-8"},
		{"description:\u00a0text\nmetadata: {}\n", tosca.CodeSyntax, "2:13: this is a no-break space"},
		{"```\n", tosca.CodeSyntax, "2:1: this line is Markdown"},
		{"description: *nope\n", tosca.CodeSyntax, "2:14: this alias has no anchor"},
		{"---\ndescription: second\n", tosca.CodeSyntax, "3:1: a second YAML document"},
		{"metadata: &loop {a: *loop}\n", tosca.CodeCycle, "2:21: the alias *loop is inside"},
		{bomb.String(), tosca.CodeLimit, "aliases expand to more than the limit of 2000000"},
		{"metadata: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), tosca.CodeLimit, "limit of 200 levels"},
		{"metadata: " + strings.Repeat("[", 20_000), tosca.CodeLimit, "limit of 200 levels"},
		{strings.Repeat("#", tosca.MaxFileSize), tosca.CodeLimit, "limit of 16 MiB"},
		{nodes + crowd.String(), tosca.CodeLimit, "limit of 50000"},
	} {
		problems := check(header13 + c.source).Problems
		if len(problems) != 1 || problems[0].Code != c.code || !strings.Contains(problems[0].String(), c.want) {
			t.Errorf("%.60q: got %v, want %s", c.source, problems, c.want)
		}
	}
}

func TestListOfProblemsIsBounded(t *testing.T) {
	source := header13 + "topology_template:\n  node_templates:\n"
	var nodes strings.Builder
	for i := range 3 * tosca.MaxProblems {
		fmt.Fprintf(&nodes, "    n%d: {type: WebServer}\n", i)
	}
	template := check(source + nodes.String() + "    last: {type: Nothing}\n")
	if len(template.Problems) != tosca.MaxProblems+1 || template.Valid() {
		t.Errorf("%d problems; valid: %t", len(template.Problems), template.Valid())
	}
}
