package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

// supplyImports puts in the library what the template imports by URL or by
// profile name, as far as it can be found, and returns the checked template.
func (im *Importer) supplyImports(ctx context.Context, b tosca.Bundle, r *Result) (*tosca.Template, error) {
	for {
		t, pins, err := im.Library.Check(ctx, b)
		if err != nil {
			return nil, err
		}
		refs := slices.Concat(t.Missing, t.Resolved)
		i := slices.IndexFunc(refs, func(ref tosca.Ref) bool { return ref.Path == "" && !im.supplied[ref] })
		if i < 0 {
			return t, nil
		}
		if err := im.supply(ctx, refs[i], pins, r); err != nil {
			return nil, err
		}
		im.supplied[refs[i]] = true
	}
}

// supply lets what the user has named replace what the library has. What
// merely lies in the folder only fills gaps.
func (im *Importer) supply(ctx context.Context, ref tosca.Ref, pins library.Pins, r *Result) error {
	known := slices.IndexFunc(pins, func(pin library.Pin) bool { return pin.Import == ref.String() })
	b, err := im.Named.Resolve(ref)
	if errors.Is(err, tosca.ErrNotFound) && known < 0 {
		b, err = im.nearby(ref)
	}
	if errors.Is(err, tosca.ErrNotFound) {
		return nil
	} else if err != nil {
		return fault.New(fault.Invalid, "%s cannot be read: %v", ref, err)
	}
	b, _ = withImports(b)
	var archive bytes.Buffer
	if err := csar.WriteZip(&archive, rooted(b)); err != nil {
		return fault.New(fault.Invalid, "%s cannot be stored: %v", ref, err)
	}
	entry, err := im.Library.Add(ctx, im.Actor, library.Upload{Name: ref.String(), Data: archive.Bytes(), Replace: known >= 0})
	if err == nil && (known < 0 || pins[known].Digest != entry.Digest) {
		r.Notes = append(r.Notes, fmt.Sprintf("%s is now in the library as %s", path.Base(b.Entry), ref))
	}
	return err
}

// nearby returns the folder's own copy of an import: the profile of that name,
// or the file with whose path the URL ends.
func (im *Importer) nearby(ref tosca.Ref) (tosca.Bundle, error) {
	address, err := url.Parse(ref.URL)
	if err != nil || ref.URL == "" {
		return im.Profiles.Resolve(ref)
	}
	for tail, more := address.Path, true; more; _, tail, more = strings.Cut(tail, "/") {
		if slices.Contains(im.sources, tail) {
			b, _, err := im.read(tail)
			return b, err
		}
	}
	return tosca.Bundle{}, tosca.ErrNotFound
}
