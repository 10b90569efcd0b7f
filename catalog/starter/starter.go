// Package starter holds the items with which a new installation's catalog begins.
package starter

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"libretto/catalog"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/tosca"
)

// Each items/GROUP/SLUG.yaml is an item. Those of a group share its folders of types and scripts.
//
//go:embed items
var items embed.FS

// entry is what an item's template is called in its bundle.
const entry = "service.yaml"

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

// submissions puts the building blocks first, as the trial plans of the others need them.
func submissions() ([]catalog.Submission, error) {
	templates, err := fs.Glob(items, "items/*/*.yaml")
	if err != nil {
		return nil, err
	}
	var blocks, others []catalog.Submission
	for _, template := range templates {
		bundle, err := bundleOf(template)
		if err != nil {
			return nil, err
		}
		s := catalog.Submission{Item: strings.TrimSuffix(path.Base(template), ".yaml"), Version: "1.0.0", Notes: "The first release.", Bundle: bundle}
		if bytes.Contains(bundle.Files[entry], []byte("substitution_mappings:")) {
			blocks = append(blocks, s)
		} else {
			others = append(others, s)
		}
	}
	return append(blocks, others...), nil
}

// bundleOf returns a template with the files in the folders beside it.
func bundleOf(template string) (tosca.Bundle, error) {
	folder := path.Dir(template) + "/"
	shared, err := fs.Glob(items, folder+"*/*")
	if err != nil {
		return tosca.Bundle{}, err
	}
	b := tosca.Bundle{Entry: entry, Files: map[string][]byte{}}
	for _, name := range shared {
		if b.Files[strings.TrimPrefix(name, folder)], err = items.ReadFile(name); err != nil {
			return b, err
		}
	}
	b.Files[entry], err = items.ReadFile(template)
	return b, err
}
