package formview_test

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"libretto/catalog/form"
	"libretto/catalog/form/formtest"
	"libretto/internal/fault"
	formview "libretto/views/form"
)

// A page does with a rendered form what a browser without JavaScript does.
type page struct {
	t    formtest.T
	form *form.Form
	opts form.Options

	html    string
	values  url.Values
	files   map[string][]byte
	buttons []string
}

func open(t formtest.T, f *form.Form, opts form.Options) *page {
	p := &page{t: t, form: f, opts: opts}
	p.show(f.Fill(opts))
	return p
}

func attribute(n *html.Node, name string) (string, bool) {
	i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
	if i < 0 {
		return "", false
	}
	return n.Attr[i].Val, true
}

func has(n *html.Node, name string) bool {
	_, ok := attribute(n, name)
	return ok
}

func (p *page) show(state *form.State) {
	var out strings.Builder
	if err := formview.Fields(state).Render(context.Background(), &out); err != nil {
		p.t.Fatalf("%v", err)
	}
	p.html, p.values, p.files, p.buttons = out.String(), url.Values{}, map[string][]byte{}, nil
	document, err := html.Parse(strings.NewReader(p.html))
	if err != nil {
		p.t.Fatalf("%v", err)
	}
	for n := range document.Descendants() {
		if name, named := attribute(n, "name"); named && !disabled(n) {
			p.collect(n, name)
		}
	}
}

func disabled(n *html.Node) bool {
	return n != nil && (has(n, "disabled") || disabled(n.Parent))
}

func (p *page) collect(n *html.Node, name string) {
	value, _ := attribute(n, "value")
	switch kind, _ := attribute(n, "type"); {
	case n.Data == "button":
		p.buttons = append(p.buttons, value)
	case n.Data == "textarea":
		if n.FirstChild != nil {
			value = strings.ReplaceAll(n.FirstChild.Data, "\n", "\r\n")
		}
		p.values.Add(name, value)
	case n.Data == "select":
		for option := range n.ChildNodes() {
			if option == n.FirstChild || has(option, "selected") {
				value, _ = attribute(option, "value")
			}
		}
		p.values.Add(name, value)
	case kind == "file", (kind == "checkbox" || kind == "radio") && !has(n, "checked"):
	case kind == "hidden":
		p.values.Add(name, value)
	default:
		p.values.Add(name, strings.NewReplacer("\n", "", "\r", "").Replace(value))
	}
}

// enter types into the control of that name, which must be on the page.
func (p *page) enter(name, text string) {
	p.t.Helper()
	if !strings.Contains(p.html, `name="`+name+`"`) {
		p.t.Fatalf("there is no control %s in\n%s", name, p.html)
	}
	p.values.Set(name, text)
}

func (p *page) offers(verb form.Verb, name string) bool {
	return slices.Contains(p.buttons, form.Action(verb, name))
}

func (p *page) press(verb form.Verb, name string) {
	p.t.Helper()
	if !p.offers(verb, name) {
		p.t.Fatalf("there is no button to %s %s among %q", verb, name, p.buttons)
	}
	p.values.Set(form.ParamAction, form.Action(verb, name))
	p.show(p.form.Read(p.values, p.files, p.opts))
}

// submit returns the accepted values as JSON, or else the errors, and shows
// the form again.
func (p *page) submit() (string, fault.Fields) {
	state := p.form.Read(p.values, p.files, p.opts)
	values, err := state.Check()
	p.show(state)
	if err != nil {
		return "", fault.FieldsOf(err)
	}
	return formtest.JSON(p.t, values), nil
}

func (p *page) accepts(want string) {
	p.t.Helper()
	if got, errors := p.submit(); got != want {
		p.t.Fatalf("got %s %v\nwant %s", got, errors, want)
	}
}

func (p *page) refuses(field, message string) {
	p.t.Helper()
	_, errors := p.submit()
	if got := errors.Get(field); len(errors) != 1 || !strings.Contains(got, message) || !strings.Contains(p.html, html.EscapeString(got)) {
		p.t.Fatalf("got %v, want only %q beside %s", errors, message, field)
	}
}
