package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
	"libretto/internal/tosca/local"
)

// sourceFlags say where the imports of a template on disk are found.
type sourceFlags struct {
	Profiles []string `help:"A folder in which imports by profile name are looked up, at any depth." placeholder:"DIR" sep:"none"`
	Map      []string `help:"The file that stands for an imported URL, or the folder for all below one." placeholder:"URL=PATH" sep:"none"`

	imports *local.Resolver
	cache   *tosca.Cache
}

// Validate is called by the flag parser.
func (f *sourceFlags) Validate() error {
	for _, folder := range f.Profiles {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return fmt.Errorf("--profiles takes a folder, which %q is not", folder)
		}
	}
	for _, pair := range f.Map {
		if url, path := splitMapping(pair); url == "" || path == "" {
			return fmt.Errorf("--map takes URL=PATH, not %q", pair)
		}
	}
	return nil
}

// splitMapping cuts at the last "=", as a URL's query may have others.
func splitMapping(pair string) (url, path string) {
	if i := strings.LastIndexByte(pair, '='); i >= 0 {
		return pair[:i], pair[i+1:]
	}
	return "", ""
}

func (f *sourceFlags) resolver() *local.Resolver {
	if f.imports == nil {
		f.imports, f.cache = &local.Resolver{Profiles: f.Profiles, Map: map[string]string{}}, tosca.NewCache()
		for _, pair := range f.Map {
			url, path := splitMapping(pair)
			f.imports.Map[url] = path
		}
	}
	return f.imports
}

// check reads and checks a template or a CSAR. An error means that there was
// nothing to check; the template's own problems are in it.
func (f *sourceFlags) check(name string, strict bool) (*tosca.Template, error) {
	bundle, err := local.Open(name)
	if err != nil {
		return nil, err
	}
	t := tosca.Check(bundle, tosca.Options{Resolver: f.resolver(), Strict: strict, Cache: f.cache})
	if bundle.Read == nil {
		for _, d := range csar.Deviations(bundle) {
			p := tosca.Problem{Severity: tosca.Warning, Code: tosca.CodeArchive, File: d.File, Line: max(d.Line, 1), Column: 1, Message: d.Message}
			if strict {
				p.Severity = tosca.Error
			}
			t.Problems = append(t.Problems, p)
		}
	}
	return t, nil
}

// printProblems writes each problem with its line of source.
func printProblems(w io.Writer, t *tosca.Template, problems []tosca.Problem) {
	lines := map[string][][]rune{}
	for _, p := range problems {
		if lines[p.File] == nil {
			for _, file := range t.Files {
				if file.Name == p.File {
					for line := range strings.Lines(strings.TrimPrefix(string(file.Source), "\uFEFF")) {
						lines[p.File] = append(lines[p.File], []rune(strings.TrimRight(line, "\r\n")))
					}
				}
			}
		}
		fmt.Fprintf(w, "%s [%s]\n", printable(p.String()), p.Code)
		if source := lines[p.File]; p.Line <= len(source) && p.Code != tosca.CodeLimit {
			fmt.Fprint(w, excerpt(source[p.Line-1], p.Line, p.Column))
		}
	}
}

// excerpt shows a line with a mark under a column. Of a long line it shows the part around the mark.
func excerpt(text []rune, number, column int) string {
	const reach = 80
	if len(text) == 0 {
		return ""
	}
	at := min(column-1, len(text))
	from := max(at-reach, 0)
	text = text[from:min(at+reach, len(text))]
	return fmt.Sprintf("%6d | %s\n%6s | %s^\n", number, printable(string(text)), "", strings.Repeat(" ", at-from))
}

// printable keeps a file's control characters from driving the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r >= 0x7f && r < 0xa0 {
			return ' '
		}
		return r
	}, text)
}
