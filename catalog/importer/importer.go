// Package importer brings a folder of templates and CSARs into the catalog.
package importer

import (
	"cmp"
	"context"
	"encoding/json"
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
	Drafted   Outcome = "drafted"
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

// An Importer imports the files of one folder. It reads nothing outside Folder, except through Named.
type Importer struct {
	Folder  fs.FS
	Catalog *catalog.Catalog
	Library *library.Library
	Actor   auth.Actor
	// Named finds the imports for which the user has named files, and Profiles the profiles in Folder.
	Named, Profiles tosca.Resolver
	// Draft keeps what cannot be published as a draft, and reports false if that draft exists already.
	Draft func(ctx context.Context, name string, b tosca.Bundle) (bool, error)

	sources  []string
	slugs    map[string]int // how many sources would have each short slug
	supplied map[tosca.Ref]bool
}

// Find returns the paths to import: YAML files, archives, and folders with a TOSCA.meta.
func (im *Importer) Find() ([]string, error) {
	im.sources, im.slugs, im.supplied = nil, map[string]int{}, map[tosca.Ref]bool{}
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
	name := draftName(source, t)
	if catalog.IsAddOn(t) {
		added, err := im.Draft(ctx, name, bundle)
		r.Outcome, r.Detail = Drafted, "an add-on to other templates, which cannot be ordered alone"
		if !added {
			r.Outcome, r.Detail = Unchanged, "an add-on, whose draft exists"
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
		if _, err := im.Draft(ctx, name, bundle); err != nil {
			return err
		}
		return fault.New(fault.Invalid, "it has errors, and is kept as a draft in which to correct them")
	}
	return im.publish(ctx, slug, bundle, r)
}

func (im *Importer) publish(ctx context.Context, slug string, bundle tosca.Bundle, r *Result) error {
	positions := bundle.Files[catalog.PositionsFile]
	delete(bundle.Files, catalog.PositionsFile)
	if !json.Valid(positions) {
		positions = nil
	}
	content, err := im.Catalog.Check(ctx, bundle, positions)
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

	s := catalog.Submission{Item: slug, Bundle: bundle, Positions: positions, DraftID: imported}
	own, err := semver.NewVersion(content.Template.Metadata.Get("template_version").Text())
	if err == nil && (it == nil || own.GreaterThan(semver.MustParse(it.Versions()[0].Number))) {
		s.Version = fmt.Sprintf("%d.%d.%d", own.Major(), own.Minor(), own.Patch())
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

// draftName includes the file's name, by which the templates that an add-on extends refer to it.
func draftName(source string, t *tosca.Template) string {
	const longest = 100
	name := strings.Join(strings.Fields(catalog.NameOf(t)+" ("+path.Base(source)+")"), " ")
	if catalog.NameOf(t) == "" || len(name) > longest {
		return source
	}
	return name
}
