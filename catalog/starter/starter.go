// Package starter holds the items with which a new installation's catalog begins.
package starter

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"libretto/catalog"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

// Each folder is an unpacked CSAR, named as its item.
//
//go:embed items
var items embed.FS

// Load publishes the starter items at an installation's first start. It leaves
// alone a name that is taken, so it can go on where it was interrupted.
func Load(ctx context.Context, cat *catalog.Catalog) error {
	return cat.Seed(ctx, func() error {
		all, err := submissions()
		if err != nil {
			return err
		}
		for _, s := range all {
			_, err := cat.Item(ctx, auth.System(), s.Item)
			if fault.Is(err, fault.NotFound) {
				_, err = cat.Publish(ctx, auth.System(), s)
			}
			if err != nil {
				return fmt.Errorf("load the starter item %s: %w", s.Item, err)
			}
		}
		return nil
	})
}

// submissions puts the substitutes first, as the trial plans of the others need them.
func submissions() ([]catalog.Submission, error) {
	folders, err := items.ReadDir("items")
	if err != nil {
		return nil, err
	}
	var substitutes, others []catalog.Submission
	for _, folder := range folders {
		files, err := fs.Sub(items, "items/"+folder.Name())
		if err != nil {
			return nil, err
		}
		bundle, err := csar.ReadFS(files)
		if err != nil {
			return nil, err
		}
		s := catalog.Submission{Item: folder.Name(), Version: "1.0.0", Notes: "The first release.", Bundle: bundle}
		if tosca.Check(bundle, tosca.Options{}).Substitution != nil {
			substitutes = append(substitutes, s)
		} else {
			others = append(others, s)
		}
	}
	return append(substitutes, others...), nil
}
