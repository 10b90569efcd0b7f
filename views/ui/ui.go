// Package ui holds the layout of pages and the components that all of them share.
package ui

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/static"
)

// Visit is what every page knows of the request that it answers.
type Visit struct {
	Actor auth.Actor
	URL   *url.URL
	Flash string
	Theme string
}

type visitKey struct{}

// WithVisit returns a context in which pages can be rendered.
func WithVisit(ctx context.Context, visit Visit) context.Context {
	return context.WithValue(ctx, visitKey{}, visit)
}

func visitOf(ctx context.Context) Visit {
	if visit, ok := ctx.Value(visitKey{}).(Visit); ok {
		return visit
	}
	return Visit{URL: &url.URL{}}
}

// Actor returns who is looking at the page.
func Actor(ctx context.Context) auth.Actor { return visitOf(ctx).Actor }

// WithQuery returns the page's own address with one parameter set or, for "", removed.
func WithQuery(ctx context.Context, name, value string) string {
	here := visitOf(ctx).URL
	query := here.Query()
	query.Del(name)
	if value != "" {
		query.Set(name, value)
	}
	return (&url.URL{Path: here.Path, RawQuery: query.Encode()}).String()
}

// Count returns a number with its noun, such as "1 node" or "1,200 nodes".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(int64(n)) + " " + many
}

// Tone is the colour of a badge or a notice.
type Tone string

// The tones.
const (
	Neutral Tone = ""
	Accent  Tone = "accent"
	Success Tone = "success"
	Warning Tone = "warning"
	Danger  Tone = "danger"
)

func (t Tone) icon() string {
	switch t {
	case Success:
		return "circle-check"
	case Warning:
		return "triangle-alert"
	case Danger:
		return "circle-alert"
	default:
		return "info"
	}
}

// Link is a labelled address: a crumb or a tab.
type Link struct {
	Label   string
	Href    string
	Current bool
}

// Form is what was entered in a plain form, with the error that it met. The zero Form is a new one.
type Form struct {
	Values url.Values
	Err    error
}

// Value returns what was entered in a field.
func (f Form) Value(name string) string { return f.Values.Get(name) }

// Has reports whether a value was among those chosen in a field.
func (f Form) Has(name, value string) bool { return slices.Contains(f.Values[name], value) }

// Problem returns the error of a field, or "".
func (f Form) Problem(name string) string { return fault.FieldsOf(f.Err).Get(name) }

// Option is one choice of a select.
type Option struct{ Value, Label string }

type section struct {
	label, icon string
	role        auth.Role
	paths       []string // the first is its own page
}

var sections = []section{
	{"Catalog", "layout-grid", auth.Consumer, []string{"/catalog", "/items"}},
	{"Services", "boxes", auth.Consumer, []string{"/services", "/upgrades"}},
	{"Drafts", "pencil-ruler", auth.Designer, []string{"/drafts"}},
	{"Reviews", "git-pull-request", auth.Designer, []string{"/reviews"}},
	{"Families", "combine", auth.Designer, []string{"/families"}},
	{"Library", "library", auth.Designer, []string{"/library"}},
	{"Inventory", "database", auth.Designer, []string{"/inventory"}},
	{"Admin", "settings", auth.Admin, []string{"/admin"}},
}

func (s section) holds(path string) bool {
	return slices.ContainsFunc(s.paths, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

func iconShapes(name string) string {
	if shapes := static.Icon(name); shapes != "" {
		return shapes
	}
	return static.Icon("box")
}

func initial(name string) string {
	for _, letter := range name {
		return strings.ToUpper(string(letter))
	}
	return ""
}

// htmxConfig keeps htmx within the Content-Security-Policy, and pages out of the browser's storage.
const htmxConfig = `{"allowEval":false,"allowScriptTags":false,"includeIndicatorStyles":false,` +
	`"attributesToSettle":["class"],"historyCacheSize":0,"refreshOnHistoryMiss":true}`
