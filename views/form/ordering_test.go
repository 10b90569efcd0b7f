package formview_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"libretto/catalog/form"
	"libretto/catalog/form/formtest"
	"libretto/internal/secret"
)

func sealing(t *testing.T) form.Options {
	t.Helper()
	keeper, err := secret.New([]byte(t.Name()))
	if err != nil {
		t.Fatal(err)
	}
	return form.Options{Keeper: keeper, Owner: "ada"}
}

func TestFalseZeroAndNothingBeatDefaults(t *testing.T) {
	f := formtest.Inputs(t, `
backup: {type: boolean, default: true}
copies: {type: integer, default: 3}
motto: {type: string, default: Hello}
tags: {type: list, entry_schema: string, default: [a]}
name: {type: string}`)
	p := open(t, f, form.Options{})
	p.press(form.Remove, "in.tags.0")
	p.values["in.backup"] = p.values["in.backup"][:1] // an unticked box sends nothing
	p.enter("in.copies", "0")
	p.enter("in.motto", "")
	p.refuses("name", "Name is required.")
	p.enter("in.name", "shop")
	want := `{"backup":false,"copies":0,"motto":"","name":"shop","tags":[]}`
	p.accepts(want)

	change := open(t, f, form.Options{Previous: formtest.Values(t, want)})
	change.accepts(want)
	change.enter("in.copies", "")
	change.refuses("copies", "cannot be empty")
}

func TestRowsKeepTheirOrder(t *testing.T) {
	p := open(t, formtest.Inputs(t, "hosts: {type: list, entry_schema: integer}"), form.Options{})
	for i := range 12 {
		p.press(form.Add, "in.hosts")
		p.enter(fmt.Sprint("in.hosts.", i), fmt.Sprint(i+1))
	}
	p.press(form.Remove, "in.hosts.2")
	p.accepts(`{"hosts":[1,2,4,5,6,7,8,9,10,11,12]}`)
	p.press(form.Up, "in.hosts.10")
	p.press(form.Down, "in.hosts.0")
	p.accepts(`{"hosts":[2,1,4,5,6,7,8,9,10,12,11]}`)
}

func TestValuesStayAsTheyAre(t *testing.T) {
	f := formtest.Inputs(t, `
big: {type: integer}
links: {type: map, entry_schema: string}
loose: {type: map}
release: {type: version}`)
	for _, text := range []string{"https://example.org:8443/a", "{{ x }}", "$(id)", "$get_input", "<b>", "=1+1", "007", "no", "1.10"} {
		p := open(t, f, form.Options{})
		p.enter("in.big", "9007199254740993")
		p.enter("in.release", "1.10")
		for _, name := range []string{"in.links", "in.loose"} {
			p.press(form.Add, name)
			p.enter(name+".0"+form.PartKey, "a.b:c")
			p.enter(name+".0", text)
		}
		want := fmt.Sprintf(`{"big":9007199254740993,"links":{"a.b:c":%q},"loose":{"a.b:c":%[1]q},"release":"1.10"}`, text)
		p.accepts(want)
		p.accepts(want)
		if strings.Contains(p.html, "<b>") {
			t.Error("a value became markup")
		}
	}
}

func TestNumbersAndPatterns(t *testing.T) {
	f := formtest.Inputs(t, `
count: {type: integer, default: 1, constraints: [greater_than: 0]}
name: {type: string, default: abc, constraints: [pattern: "[a-z]+"]}
ratio: {type: float, default: 1}
size: {type: scalar-unit.size, default: 1 GB}`)
	for _, test := range []struct{ field, text, message string }{
		{"count", "0", "Count must be more than 0."},
		{"name", "abc1", "only lower-case letters"},
		{"ratio", "1,5", "comma"},
		{"size", "1,5", "comma"},
	} {
		p := open(t, f, form.Options{})
		p.enter("in."+test.field, test.text)
		p.refuses(test.field, test.message)
		if got := p.values.Get("in." + test.field); got != test.text {
			t.Errorf("%q came back as %q", test.text, got)
		}
	}
	p := open(t, f, form.Options{})
	p.enter("in.count", " 2 ")
	p.enter("in.ratio", "\t1.5 ")
	p.enter("in.size", " 512 MiB")
	p.accepts(`{"count":2,"name":"abc","ratio":1.5,"size":"512 MiB"}`)
}

func TestHiddenFieldIsNeitherSubmittedNorRequired(t *testing.T) {
	p := open(t, formtest.Inputs(t, `
tls: {type: boolean, default: true}
domain: {type: string, metadata: {when: tls}}
port: {type: integer, default: 443, metadata: {when: tls}}`), form.Options{})
	p.refuses("domain", "required")
	p.enter("in.domain", "example.org")
	p.enter("in.port", "nonsense")
	p.enter("in.tls", "false")
	p.accepts(`{"domain":null,"port":443,"tls":false}`)
	p.enter("in.tls", "true")
	p.enter("in.port", "8443")
	p.accepts(`{"domain":"example.org","port":8443,"tls":true}`)
}

func TestSecrets(t *testing.T) {
	f := formtest.Inputs(t, `
api_token: {type: string, default: hunterdefault}
db_pwd: {type: string, constraints: [pattern: "hunter[a-z]+"]}
logins: {type: list, entry_schema: Credential, required: false}`)
	opts := sealing(t)
	p := open(t, f, opts)
	unseen := func() {
		t.Helper()
		if page := strings.ReplaceAll(p.html, "hunter[a-z]+", ""); strings.Contains(page, "hunter") {
			t.Fatalf("a secret reached the browser:\n%s", page)
		}
	}
	unseen()
	p.enter("in.db_pwd", "hunter2")
	p.refuses("db_pwd", "pattern")
	unseen()
	p.enter("in.db_pwd", "huntertwo")
	for i, token := range []string{"hunterA", "hunterB"} {
		p.press(form.Add, "in.logins")
		p.enter(fmt.Sprintf("in.logins.%d.token", i), token)
	}
	want := `{"api_token":"hunterdefault","db_pwd":"huntertwo","logins":[{"token":"hunterA","token_type":"password"},{"token":"hunterB","token_type":"password"}]}`
	p.accepts(want)
	unseen()

	opts.Previous = formtest.Values(t, want)
	p = open(t, f, opts)
	p.accepts(want)
	p.press(form.Remove, "in.logins.0")
	p.accepts(strings.Replace(want, `{"token":"hunterA","token_type":"password"},`, "", 1))
	unseen()

	p.opts = form.Options{Keeper: opts.Keeper, Owner: "someone else"}
	if got, _ := p.submit(); got != "" {
		t.Errorf("another person opened the secrets: %s", got)
	}
}

func TestCarriedStateIsTheSame(t *testing.T) {
	f := formtest.Inputs(t, `
at: {type: timestamp}
logins: {type: map, entry_schema: Credential}
ports: {type: range}
size: {type: scalar-unit.size}`)
	want := `{"at":"2030-01-02T03:04:00Z","logins":{"a":{"token":"t","token_type":"password"}},"ports":[80,"UNBOUNDED"],"size":"2 GiB"}`
	opts := sealing(t)
	p := open(t, f, opts)
	opts.Values = formtest.Values(t, want)
	p.values = url.Values{}
	for _, param := range f.Fill(opts).Params() {
		p.values.Add(param.Name, param.Value)
	}
	p.accepts(want)
}

func TestFilesAndLinks(t *testing.T) {
	f := formtest.Inputs(t, `
cpus: {type: integer, default: 1}
notes: {type: string, default: "", metadata: {control: file}}
password: {type: string, required: false}
tags: {type: list, entry_schema: string, required: false}`)
	p := open(t, f, sealing(t))
	p.files["in.notes"+form.PartFile] = []byte("\uFEFF\r\none\r\ntwo\r\n")
	p.files[form.ParamInputs] = []byte("\uFEFFcpus: 4\r\ntags: [007, no]\r\npassword: s3\r\nother: 1")
	p.press(form.Load, "")
	if !strings.Contains(p.html, "Filled in 3 values") || !strings.Contains(p.html, "other") {
		t.Error("the form does not say what the file did")
	}
	want := `{"cpus":4,"notes":"\none\ntwo\n","password":"s3","tags":["007","no"]}`
	p.accepts(want)
	p.files[form.ParamInputs] = []byte("cpus: [")
	p.press(form.Load, "")
	p.accepts(want)

	link := url.Values{"in.cpus": {"4"}, "in.notes": {"\none\ntwo\n"}, "in.tags": {"[007, no]"}, "in.password": {"guess"}}
	open(t, f, form.Options{Values: f.FromLink(link)}).accepts(strings.Replace(want, `"password":"s3",`, "", 1))
}

func TestPresetsFillInAndLock(t *testing.T) {
	p := open(t, formtest.New(t, formtest.Source("cpus: {type: integer, default: 1}\ndisks: {type: integer, default: 1}")+`
metadata:
  presets: "{small: {values: {cpus: 2}}, large: {values: {cpus: 8, disks: 4}, locked: [cpus]}}"
`), form.Options{})
	p.press(form.UsePreset, "large")
	p.values.Set("in.cpus", "64")
	p.accepts(`{"cpus":8,"disks":4}`)
	p.press(form.UsePreset, "small")
	p.accepts(`{"cpus":2,"disks":1}`)
	p.enter("in.cpus", "3")
	p.accepts(`{"cpus":3,"disks":1}`)
}

func TestHelpIsTextButForWebLinks(t *testing.T) {
	p := open(t, formtest.Inputs(t, `
a:
  type: string
  description: See <a href="https://example.org/?a&b" onclick="x()">this</a>, <a href="javascript:x()">that</a> and <b>.`), form.Options{})
	if !strings.Contains(p.html, `<a href="https://example.org/?a&amp;b" target="_blank" rel="noreferrer">this</a>, &lt;a href`) || strings.Contains(p.html, "<b>") {
		t.Errorf("the help is wrong:\n%s", p.html)
	}
}

func TestTwoRowsWithOneName(t *testing.T) {
	p := open(t, formtest.Inputs(t, "env: {type: map, entry_schema: string, default: {a: x}}"), form.Options{})
	p.press(form.Add, "in.env")
	p.refuses("env.", "needs a name")
	p.enter("in.env.1"+form.PartKey, "a")
	p.refuses("env.a", "used twice")
}
