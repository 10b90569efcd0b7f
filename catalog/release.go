package catalog

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"libretto/catalog/form"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/plan"
	"libretto/internal/store"
	"libretto/internal/tosca"
)

// Content is what a version holds, checked. It is shared, and must not be changed.
type Content struct {
	Bundle    tosca.Bundle
	Positions []byte // the canvas's JSON, or nothing
	Pins      library.Pins
	Template  *tosca.Template
	Form      *form.Form
}

// A Release is a version with its item and its content.
type Release struct {
	Item    *Item
	Version *Version
	*Content
}

// Description returns the template's description, in Markdown.
func (c *Content) Description() string { return descriptionOf(c.Template) }

// PositionsFile is where an archive keeps the canvas positions, out of the way of other tools.
const PositionsFile = "TOSCA-Metadata/libretto-positions.json"

// Portable returns the bundle with the positions among its files, as an archive or a new draft takes it.
func (c *Content) Portable() tosca.Bundle {
	bundle := c.Bundle
	if len(c.Positions) > 0 {
		bundle.Files = maps.Clone(bundle.Files)
		bundle.Files[PositionsFile] = c.Positions
	}
	return bundle
}

// Open returns a version of an item; for the number "", the current one. Only
// designers can open a version that has not been approved.
func (c *Catalog) Open(ctx context.Context, actor auth.Actor, slug, number string) (*Release, error) {
	it, v, err := c.find(ctx, actor, slug, number)
	if err != nil {
		return nil, err
	}
	return c.release(ctx, it, v)
}

// OpenForOrder is Open for a version that must take new orders.
func (c *Catalog) OpenForOrder(ctx context.Context, actor auth.Actor, slug, number string) (*Release, error) {
	it, v, err := c.find(ctx, actor, slug, number)
	if err != nil {
		return nil, err
	}
	if !v.State.Orderable() {
		return nil, fault.New(fault.Conflict, "%s %s is %s, and takes no new orders.", it.Name, v.Number, v.State.Words())
	}
	return c.release(ctx, it, v)
}

// Release returns a version by its id, whoever asks: a service goes on using
// its version when that is retired or hidden.
func (c *Catalog) Release(ctx context.Context, versionID string) (*Release, error) {
	all, err := c.index(ctx)
	if err != nil {
		return nil, err
	}
	v := all.byID()[versionID]
	if v == nil {
		return nil, fault.New(fault.NotFound, "There is no such version.")
	}
	return c.release(ctx, all.items[v.Item], v)
}

// Substitutes returns the current versions that can stand in for a node in the
// actor's orders, building blocks included, in the order in which to try them.
func (c *Catalog) Substitutes(ctx context.Context, actor auth.Actor) ([]*Release, error) {
	all, err := c.indexFor(ctx, actor, auth.Consumer)
	if err != nil {
		return nil, err
	}
	var found []*Release
	for _, it := range all.substitutes() {
		if !it.offeredTo(actor) {
			continue
		}
		r, err := c.release(ctx, it, it.Current)
		if err != nil {
			return nil, err
		}
		found = append(found, r)
	}
	return found, nil
}

func (c *Catalog) release(ctx context.Context, it *Item, v *Version) (*Release, error) {
	content, err := c.content(ctx, v.Digest)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", v, err)
	}
	return &Release{it, v, content}, nil
}

func (c *Catalog) content(ctx context.Context, digest string) (*Content, error) {
	if content, ok := c.contents.Get(digest); ok {
		return content, nil
	}
	content := &Content{Bundle: tosca.Bundle{Files: map[string][]byte{}}}
	err := c.db.QueryRow(ctx, `SELECT entry, positions, pins FROM version_contents WHERE digest = $1`, digest).
		Scan(&content.Bundle.Entry, &content.Positions, store.JSON(&content.Pins))
	if err != nil {
		return nil, err
	}
	err = c.db.Each(ctx, func(row store.Row) error {
		var path string
		var data []byte
		err := row.Scan(&path, &data)
		content.Bundle.Files[path] = data
		return err
	}, `SELECT path, content FROM version_files WHERE digest = $1`, digest)
	if err != nil {
		return nil, err
	}
	if content.Template, err = c.library.CheckPinned(ctx, content.Bundle, content.Pins); err != nil {
		return nil, err
	}
	content.Form = form.New(content.Template)
	c.keep(digest, content)
	return content, nil
}

func (c *Catalog) keep(digest string, content *Content) {
	if known, _ := c.contents.ContainsOrAdd(digest, content); known {
		return
	}
	c.kept.Add(content.size())
	for c.kept.Load() > keptBytes && c.contents.Len() > 1 {
		c.contents.RemoveOldest()
	}
}

func (c *Content) size() (bytes int64) {
	for _, data := range c.Bundle.Files {
		bytes += int64(len(data))
	}
	return bytes
}

// Check returns the content that a bundle would have as a version, with the
// library as it is now. It has a form only if its template is valid.
func (c *Catalog) Check(ctx context.Context, bundle tosca.Bundle, positions []byte) (*Content, error) {
	t, pins, err := c.library.Check(ctx, bundle)
	if err != nil {
		return nil, err
	}
	content := &Content{Bundle: bundle, Positions: positions, Pins: pins, Template: t}
	if t.Valid() {
		content.Form = form.New(t)
	}
	return content, nil
}

// Digest identifies all that decides what a version does and how it looks.
func (c *Content) Digest() string {
	hash := sha256.New()
	write := func(part []byte) { hash.Write(fmt.Appendf(nil, "%d:", len(part))); hash.Write(part) }
	write([]byte(c.Bundle.Entry))
	write(c.Positions)
	write(fmt.Appendf(nil, "%q", c.Pins))
	for _, path := range slices.Sorted(maps.Keys(c.Bundle.Files)) {
		write([]byte(path))
		write(c.Bundle.Files[path])
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func (c *Content) save(ctx context.Context, tx *store.Tx, digest string) error {
	added, err := tx.Change(ctx, `
		INSERT INTO version_contents (digest, entry, positions, pins) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		digest, c.Bundle.Entry, string(c.Positions), store.JSON(c.Pins))
	if err != nil || added == 0 {
		return err
	}
	for path, data := range c.Bundle.Files {
		if data == nil {
			data = []byte{} // nil would be stored as NULL
		}
		if err := tx.Exec(ctx, `INSERT INTO version_files (digest, path, content) VALUES ($1, $2, $3)`, digest, path, data); err != nil {
			return err
		}
	}
	return nil
}

// PlanRequest returns the request that plans the content as far as that can be
// done without an order, with the substitutes that the actor's orders would get.
func (c *Catalog) PlanRequest(ctx context.Context, actor auth.Actor, content *Content) (plan.Request, error) {
	request := plan.Request{Template: content.Template, Secret: content.Form.HoldsSecret, Trial: true}
	abstract := func(n *tosca.Node) bool { return slices.Contains(n.Directives, tosca.Substitute) }
	if !slices.ContainsFunc(content.Template.Nodes.Values(), abstract) {
		return request, nil
	}
	releases, err := c.Substitutes(ctx, actor)
	for _, r := range releases {
		request.Substitutes = append(request.Substitutes, r.AsSubstitute())
	}
	return request, err
}

// AsSubstitute returns the release as a plan takes it.
func (r *Release) AsSubstitute() plan.Substitute {
	source := plan.Source{ID: r.Version.ID, Name: r.Item.Slug, Title: r.Version.Listing.Name, Version: r.Version.Number}
	return plan.Substitute{Source: source, Template: r.Template}
}

// Icon returns a version's own icon, without reading the rest of its content.
func (c *Catalog) Icon(ctx context.Context, actor auth.Actor, slug, number string) (image []byte, mediaType string, err error) {
	_, v, err := c.find(ctx, actor, slug, number)
	if err != nil {
		return nil, "", err
	}
	if v.Listing.Image == "" {
		return nil, "", fault.New(fault.NotFound, "%s has no icon of its own.", v)
	}
	image, err = store.Value[[]byte](ctx, c.db, `SELECT content FROM version_files WHERE digest = $1 AND path = $2`, v.Digest, v.Listing.Image)
	return image, imageType(v.Listing.Image), err
}
