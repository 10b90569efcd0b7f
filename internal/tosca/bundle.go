// Package tosca reads, checks and evaluates TOSCA: version 2.0 and the Simple
// Profile 1.0 to 1.3. All versions become one typed model that keeps its
// source positions. The package knows no database and no network.
//
// Check is the way in. What it returns is immutable, and safe to share between
// goroutines.
package tosca

import "errors"

// A Bundle is a set of files with one entry template. Names are clean,
// slash-separated paths from the bundle's root.
type Bundle struct {
	Entry string
	Files map[string][]byte

	// Read, when set, supplies the files that Files lacks, and lets imports
	// reach outside the entry's folder. Only the command line sets it.
	Read func(name string) ([]byte, error) `json:"-"`
}

// Single returns the bundle that holds one template.
func Single(name string, source []byte) Bundle {
	return Bundle{Entry: name, Files: map[string][]byte{name: source}}
}

// A Ref names an import that the importing bundle does not hold. Exactly one
// field is set.
type Ref struct {
	Profile string `json:"profile,omitempty"`
	URL     string `json:"url,omitempty"`  // absolute, with any repository applied
	Path    string `json:"path,omitempty"` // from the root of the bundle that lacks it
}

func (r Ref) String() string { return r.Profile + r.URL + r.Path }

// ErrNotFound is a Resolver's answer to a Ref that it does not know.
var ErrNotFound = errors.New("not found")

// A Resolver finds imports outside the bundle. The entry of the bundle that it
// returns is the imported file. Built-in profiles need no resolver, and cannot
// be replaced by one. Any error other than ErrNotFound is shown to the user.
type Resolver interface {
	Resolve(Ref) (Bundle, error)
}

// Options steer Check.
type Options struct {
	Resolver Resolver
	// Strict rejects what the specification rejects. Otherwise a file that
	// bends a rule, and still has one clear meaning, gets a warning.
	Strict bool
	// AsImport checks a file of types as it would be checked when a template
	// imports it, where a type that it lacks is a bent rule and not an error.
	AsImport bool
	// Cache, when set, shares checked imports between calls.
	Cache *Cache
}

// Limits on what Check reads. Each refusal names its limit.
const (
	MaxFileSize    = 16 << 20  // bytes in one TOSCA file
	MaxNesting     = 200       // levels of maps and lists
	MaxAliasValues = 2_000_000 // values that one file's aliases may expand to
	MaxImportDepth = 64        // files in one chain of imports
	MaxImports     = 5000      // files imported in all
	MaxNodes       = 50_000    // node templates in one template
	MaxProblems    = 1000      // problems listed for one template
)
