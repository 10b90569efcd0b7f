// Package library holds the type definitions that templates can import.
//
// What is uploaded is stored by digest and never changed. An entry is a name
// that points at such content, so replacing an entry cannot affect a version
// that has pinned the old one.
package library

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"libretto/internal/store"
	"libretto/internal/tosca"
)

const keptContents = 128

// Library resolves imports from built-in profiles and uploaded files.
type Library struct {
	db       *store.DB
	checked  *tosca.Cache
	contents *lru.Cache[string, map[string][]byte]
	failures *lru.Cache[string, failure]
	sources  atomic.Pointer[sourceList]
}

// New returns the library kept in db.
func New(db *store.DB) *Library {
	// lru.New fails only for a size below one.
	contents, _ := lru.New[string, map[string][]byte](keptContents)
	failures, _ := lru.New[string, failure](keptContents)
	return &Library{db: db, checked: tosca.NewCache(), contents: contents, failures: failures}
}

// Pin fixes the content that answered one import.
type Pin struct {
	Import string `json:"import" doc:"The profile, URL or path that was imported."`
	Entry  string `json:"entry" doc:"The name of the library's entry that answered."`
	Digest string `json:"digest"`
	Path   string `json:"path" doc:"The imported file within that content."`
}

// Pins fix all that a bundle imports from the library, directly or not.
type Pins []Pin

// Check checks a bundle against the library as it is now, and returns what it
// took from it. The error is about the library; the bundle's own faults are the
// template's Problems. Check may store what it fetches: never call it in a transaction.
func (l *Library) Check(ctx context.Context, bundle tosca.Bundle) (*tosca.Template, Pins, error) {
	return l.check(bundle, &resolver{ctx: ctx, library: l}, tosca.Options{})
}

// checkEntry checks the content of an entry as it is checked when a template imports it by name.
func (l *Library) checkEntry(ctx context.Context, bundle tosca.Bundle, name string) (*tosca.Template, Pins, error) {
	r := &resolver{ctx: ctx, library: l}
	if address, err := url.Parse(name); err == nil && address.Host != "" {
		r.base = address
	}
	return l.check(bundle, r, tosca.Options{AsImport: true})
}

// CheckPinned checks a bundle against exactly what an earlier Check gave it.
func (l *Library) CheckPinned(ctx context.Context, bundle tosca.Bundle, pins Pins) (*tosca.Template, error) {
	template, _, err := l.check(bundle, &resolver{ctx: ctx, library: l, pins: slices.Clone(pins), frozen: true}, tosca.Options{})
	return template, err
}

func (l *Library) check(bundle tosca.Bundle, r *resolver, options tosca.Options) (*tosca.Template, Pins, error) {
	bundle.Read = nil // in the portal no import reaches the server's own files
	options.Resolver, options.Cache = r, l.checked
	template := tosca.Check(bundle, options)
	slices.SortFunc(r.pins, func(a, b Pin) int { return strings.Compare(a.Import, b.Import) })
	return template, r.pins, r.err
}

// Revision returns a number that grows whenever Check might give another result.
func (l *Library) Revision(ctx context.Context) (int64, error) {
	return store.Value[int64](ctx, l.db, `SELECT revision FROM library_state`)
}

// write is a transaction that changes what imports resolve to.
func (l *Library) write(ctx context.Context, fn func(*store.Tx) error) error {
	return l.db.Write(ctx, func(tx *store.Tx) error {
		if err := fn(tx); err != nil {
			return err
		}
		return tx.Exec(ctx, `UPDATE library_state SET revision = revision + 1`)
	})
}

// resolver answers the imports of one check.
type resolver struct {
	ctx     context.Context
	library *Library
	base    *url.URL // where relative imports are taken from, if not from the library's plain names
	pins    Pins
	frozen  bool  // only the pins answer
	err     error // a failure of the database, which is no fault of the template
}

func (r *resolver) Resolve(ref tosca.Ref) (tosca.Bundle, error) {
	if ref.Path != "" && r.base != nil {
		ref = tosca.Ref{URL: r.base.ResolveReference(&url.URL{Path: ref.Path}).String()}
	}
	pin, err := r.pin(ref)
	var files map[string][]byte
	if err == nil {
		files, err = r.library.content(r.ctx, pin.Digest)
	}
	if _, refused := errors.AsType[*fetchError](err); err != nil && !refused && !errors.Is(err, tosca.ErrNotFound) {
		r.err = fmt.Errorf("resolve the import %s: %w", ref, err)
		err = errors.New("the library cannot be read")
	}
	return tosca.Bundle{Entry: pin.Path, Files: files}, err
}

func (r *resolver) pin(ref tosca.Ref) (Pin, error) {
	if i := slices.IndexFunc(r.pins, func(p Pin) bool { return p.Import == ref.String() }); i >= 0 {
		return r.pins[i], nil
	}
	if r.frozen {
		return Pin{}, tosca.ErrNotFound
	}
	pin, err := r.library.lookUp(r.ctx, ref)
	if errors.Is(err, tosca.ErrNotFound) && ref.URL != "" {
		pin, err = r.library.fetch(r.ctx, ref.URL)
	}
	if err == nil {
		r.pins = append(r.pins, pin)
	}
	return pin, err
}

// lookUp finds the entry with the import's name or, for a path or URL, with the longest tail of it.
func (l *Library) lookUp(ctx context.Context, ref tosca.Ref) (Pin, error) {
	pin := Pin{Import: ref.String()}
	for name, more := pin.Import, true; more; _, name, more = strings.Cut(name, "/") {
		err := l.db.QueryRow(ctx, `
			SELECT e.name, e.digest, n.path FROM library_names n JOIN library_entries e ON e.id = n.entry_id
			WHERE n.name = $1`, name).Scan(&pin.Entry, &pin.Digest, &pin.Path)
		if !store.IsMissing(err) {
			return pin, err
		}
		if ref.Profile != "" {
			break
		}
	}
	return Pin{}, tosca.ErrNotFound
}

// content returns the files stored under a digest. They are shared, and must not be changed.
func (l *Library) content(ctx context.Context, digest string) (map[string][]byte, error) {
	if files, ok := l.contents.Get(digest); ok {
		return files, nil
	}
	files := map[string][]byte{}
	err := l.db.Each(ctx, func(row store.Row) error {
		var path string
		var content []byte
		err := row.Scan(&path, &content)
		files[path] = content
		return err
	}, `SELECT path, content FROM library_contents WHERE digest = $1`, digest)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no content has the digest %s", digest)
	}
	l.contents.Add(digest, files)
	return files, nil
}
