package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"libretto/catalog"
	"libretto/catalog/importer"
	"libretto/designer"
	"libretto/internal/auth"
	"libretto/internal/library"
	"libretto/internal/store"
	"libretto/internal/tosca"
	"libretto/internal/tosca/local"
)

func init() {
	register("import", "Publish a folder of templates and CSARs in the catalog.", &importCmd{})
}

type importCmd struct {
	Dir string `arg:"" help:"The folder, which is searched to any depth." type:"existingdir"`
	dataFlags
	sourceFlags
}

func (c *importCmd) Run(ctx context.Context) error {
	// A root keeps links, and the paths that templates name, from leading out of the folder.
	folder, err := os.OpenRoot(c.Dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return c.withStore(ctx, func(db *store.DB) error {
		lib := library.New(db)
		cat := catalog.New(db, lib)
		return c.importAll(ctx, &importer.Importer{
			Folder: folder.FS(), Catalog: cat, Library: lib, Actor: auth.System(),
			Named: c.resolver(), Profiles: &local.Resolver{Profiles: []string{c.Dir}},
			Draft: draftOnce(designer.New(db, lib, cat)),
		})
	})
}

func (c *importCmd) importAll(ctx context.Context, im *importer.Importer) error {
	sources, err := im.Find()
	if err != nil {
		return err
	}
	if len(sources) == 0 {
		return fmt.Errorf("%s has no templates or archives", c.Dir)
	}
	counts := map[importer.Outcome]int{}
	for i, source := range sources {
		result, err := im.Import(ctx, source)
		if err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
		counts[result.Outcome]++
		fmt.Printf("[%*d/%d] %-9s  %s\n", len(strconv.Itoa(len(sources))), i+1, len(sources), result.Outcome, printable(source+": "+result.Detail))
		for _, note := range result.Notes {
			fmt.Println("    " + printable(note))
		}
	}
	var totals []string
	for _, outcome := range []importer.Outcome{importer.Published, importer.Drafted, importer.Unchanged, importer.Skipped, importer.Failed} {
		totals = append(totals, fmt.Sprintf("%d %s", counts[outcome], outcome))
	}
	fmt.Println(strings.Join(totals, ", "))
	if counts[importer.Failed] > 0 {
		return exitFailed
	}
	return nil
}

// draftOnce adds a draft unless an earlier import has, which someone may have edited since.
func draftOnce(drafts *designer.Drafts) func(context.Context, string, tosca.Bundle) (bool, error) {
	return func(ctx context.Context, name string, b tosca.Bundle) (bool, error) {
		alike, _, err := drafts.List(ctx, auth.System(), designer.Query{Text: name, Mine: true})
		if err != nil || slices.ContainsFunc(alike, func(d designer.Draft) bool { return d.Name == name }) {
			return false, err
		}
		_, err = drafts.Create(ctx, auth.System(), designer.NewDraft{Name: name, Bundle: b})
		return true, err
	}
}
