// Package importer brings a folder of templates and CSARs into the catalog.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"libretto/catalog"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

// imported stands in the place of a draft's id in the versions that come from
// here. Only items that did are updated, so a file's name cannot displace anyone's work.
const imported = "imported"

// Outcome is what became of a file.
type Outcome string

// The outcomes.
const (
	Published Outcome = "published"
	Drafted   Outcome = "draft"
	Unchanged Outcome = "unchanged"
	Skipped   Outcome = "skipped"
	Failed    Outcome = "failed"
)

// A Result reports on one file.
type Result struct {
	Outcome Outcome
	Detail  string
	// Notes are the errors of a template, and what was added to the library for it.
	Notes []string
}

// An Importer imports the files of one folder. It reads nothing outside Folder, except through Resolver.
type Importer struct {
	Folder  fs.FS
	Catalog *catalog.Catalog
	Library *library.Library
	Actor   auth.Actor
	// Resolver supplies the imports that the library lacks. They are added to it.
	Resolver tosca.Resolver
	// Draft keeps an add-on as a draft, and reports false if that draft exists already.
	Draft func(ctx context.Context, name string, b tosca.Bundle) (bool, error)

	sources []string
	slugs   map[string]int // how many sources would have each short slug
}

// Find returns the paths to import: YAML files, archives, and folders with a TOSCA.meta.
func (im *Importer) Find() ([]string, error) {
	im.sources, im.slugs = nil, map[string]int{}
	err := fs.WalkDir(im.Folder, ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && (entry.Name()[0] == '.' || entry.Name() == "__MACOSX")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case entry.IsDir() && im.isUnpacked(name):
			im.sources = append(im.sources, name)
			return fs.SkipDir
		case !entry.IsDir() && !hidden && (csar.IsYAML(name) || isArchive(name)):
			im.sources = append(im.sources, name)
		}
		return nil
	})
	for _, source := range im.sources {
		im.slugs[shortSlug(source)]++
	}
	return im.sources, err
}

func (im *Importer) isUnpacked(folder string) bool {
	return slices.ContainsFunc([]string{"TOSCA.meta", "TOSCA-Metadata/TOSCA.meta"}, func(meta string) bool {
		_, err := fs.Stat(im.Folder, path.Join(folder, meta))
		return err == nil
	})
}

func isArchive(name string) bool {
	name = strings.ToLower(name)
	return slices.Contains([]string{".csar", ".zip", ".tar", ".tgz"}, path.Ext(name)) || strings.HasSuffix(name, ".tar.gz")
}

func withoutExtension(source string) string {
	if csar.IsYAML(source) || isArchive(source) {
		return strings.TrimSuffix(strings.TrimSuffix(source, path.Ext(source)), ".tar")
	}
	return source
}

// shortSlug goes by the file's name, which unlike the template's is unique in
// its folder. It is "" for a name that tells nothing.
func shortSlug(source string) string {
	folder, name := path.Split(withoutExtension(source))
	if slices.Contains([]string{"main", "service", "template", "topology"}, name) {
		name = path.Base(folder)
	}
	return catalog.Slugify(name)
}

func (im *Importer) slug(source string, t *tosca.Template) string {
	short := shortSlug(source)
	if im.slugs[short] > 1 {
		long := []rune(source) // its end tells more than its start
		short = catalog.Slugify(string(long[max(len(long)-catalog.MaxSlug, 0):]))
	}
	return cmp.Or(short, catalog.Slugify(catalog.NameOf(t)), catalog.Slugify(withoutExtension(t.Path)))
}

// Import imports one of the paths that Find returned. An error means that no other would succeed either.
func (im *Importer) Import(ctx context.Context, source string) (Result, error) {
	var r Result
	err := im.bring(ctx, source, &r)
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		r.Outcome, r.Detail = Failed, refusal.Message
		return r, nil
	}
	return r, err
}

func (im *Importer) bring(ctx context.Context, source string, r *Result) error {
	bundle, single, err := im.read(source)
	if err != nil {
		return fault.New(fault.Invalid, "%v", err)
	}
	if !strings.Contains(string(bundle.Files[bundle.Entry]), "tosca_definitions_version") {
		r.Outcome, r.Detail = Skipped, "not a TOSCA file"
		return nil
	}
	bundle, alone := withImports(bundle)
	if alone.Root != nil && alone.Topology.Key == nil && !catalog.IsAddOn(alone) {
		r.Outcome, r.Detail = Skipped, "it has only types"
		return nil
	}
	t, err := im.supplyImports(ctx, bundle, r)
	if err != nil {
		return err
	}
	if single {
		bundle = im.withArtifacts(bundle, t)
	}
	slug := im.slug(source, t)
	if catalog.IsAddOn(t) {
		added, err := im.Draft(ctx, cmp.Or(catalog.NameOf(t), slug), bundle)
		if r.Outcome, r.Detail = Drafted, "an add-on, which cannot be ordered on its own"; !added {
			r.Outcome, r.Detail = Unchanged, "its draft exists"
		}
		return err
	}
	if problems := t.Errors(); len(problems) > 0 {
		for _, problem := range problems {
			r.Notes = append(r.Notes, problem.String())
		}
		if len(t.Missing) > 0 {
			return fault.New(fault.Invalid, "%s is missing; put it in the folder or the library, or use --map or --profiles", t.Missing[0])
		}
		return fault.New(fault.Invalid, "the template has errors")
	}
	return im.publish(ctx, slug, bundle, r)
}

func (im *Importer) publish(ctx context.Context, slug string, bundle tosca.Bundle, r *Result) error {
	content, err := im.Catalog.Check(ctx, bundle, nil)
	if err != nil {
		return err
	}
	it, err := im.Catalog.Item(ctx, im.Actor, slug)
	if err == nil {
		released := it.Versions()
		if i := slices.IndexFunc(released, func(v *catalog.Version) bool { return v.Digest == content.Digest() }); i >= 0 {
			r.Outcome, r.Detail = Unchanged, released[i].String()
			return nil
		}
		if len(released) == 0 || released[0].DraftID != imported {
			return fault.New(fault.Conflict, "the item %s has a version that was not imported; rename the file, or submit it as a draft", slug)
		}
	} else if !fault.Is(err, fault.NotFound) {
		return err
	}

	s := catalog.Submission{Item: slug, Bundle: bundle, DraftID: imported}
	if own, err := semver.NewVersion(content.Template.Metadata.Get("template_version").Text()); err == nil {
		if s.Version = fmt.Sprintf("%d.%d.%d", own.Major(), own.Minor(), own.Patch()); it != nil && !own.GreaterThan(semver.MustParse(it.Versions()[0].Number)) {
			s.Version = ""
		}
	}
	v, err := im.Catalog.Publish(ctx, im.Actor, s)
	if refusal := fault.FieldsOf(err).Get("version"); refusal != "" {
		r.Notes, s.Version = append(r.Notes, refusal), ""
		v, err = im.Catalog.Publish(ctx, im.Actor, s)
	}
	if err == nil {
		r.Outcome, r.Detail = Published, v.String()
	}
	return err
}
