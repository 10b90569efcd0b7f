package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/Masterminds/semver/v3"

	"libretto/catalog/shape"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
)

// An index is all items and versions, without their content, as of a revision.
// It is immutable. Every use first asks the database for its revision, so it is
// never stale, whichever process has made a change.
type index struct {
	revision int64
	items    map[string]*Item

	ordered     func() []*Item // as the catalog lists them
	substitutes func() []*Item
	byID        func() map[string]*Version
}

func newIndex(revision int64, items map[string]*Item) *index {
	x := &index{revision: revision, items: items}
	x.ordered = sync.OnceValue(func() []*Item {
		return slices.SortedFunc(maps.Values(items), func(a, b *Item) int {
			return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.words.name, b.words.name), cmp.Compare(a.Slug, b.Slug))
		})
	})
	x.substitutes = sync.OnceValue(func() []*Item {
		var found []*Item
		for _, it := range items {
			if it.Orderable() && it.Current.Substitutes != "" {
				found = append(found, it)
			}
		}
		slices.SortFunc(found, func(a, b *Item) int {
			deprecatedLast := cmp.Compare(b.Current.State, a.Current.State)
			return cmp.Or(deprecatedLast, cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Slug, b.Slug))
		})
		return found
	})
	x.byID = sync.OnceValue(func() map[string]*Version {
		versions := make(map[string]*Version, len(items))
		for _, it := range items {
			for _, v := range it.versions {
				versions[v.ID] = v
			}
		}
		return versions
	})
	return x
}

func (c *Catalog) indexFor(ctx context.Context, actor auth.Actor, role auth.Role) (*index, error) {
	if err := actor.Require(role); err != nil {
		return nil, err
	}
	return c.index(ctx)
}

func (c *Catalog) index(ctx context.Context) (*index, error) {
	revision, err := store.Value[int64](ctx, c.db, `SELECT revision FROM catalog_state`)
	if err != nil {
		return nil, err
	}
	if known := c.known.Load(); known.revision >= revision {
		return known, nil
	}
	c.reading.Lock()
	defer c.reading.Unlock()
	known := c.known.Load()
	if known.revision >= revision {
		return known, nil
	}
	changed, err := c.itemsSince(ctx, known.revision)
	if err != nil {
		return nil, fmt.Errorf("read the catalog: %w", err)
	}
	items := maps.Clone(known.items)
	maps.Copy(items, changed)
	known = newIndex(revision, items)
	c.known.Store(known)
	return known, nil
}

func (c *Catalog) itemsSince(ctx context.Context, revision int64) (map[string]*Item, error) {
	items := map[string]*Item{}
	err := c.db.Each(ctx, func(row store.Row) error {
		var (
			it     Item
			v      Version
			traits []byte
		)
		err := row.Scan(&it.Slug, &it.OwnerID, &it.Owner, store.JSON(&it.Teams), &it.BuildingBlock,
			&it.Successor, &it.revision,
			&v.ID, &v.Number, &v.State, &v.Reason, &v.Digest, &v.priorDigest, &v.Notes, &v.DraftID, &v.AuthorID, &v.Author,
			&v.SubmittedAt, &v.PublishedAt, store.JSON(&v.Listing), &v.Substitutes, &traits)
		if err != nil {
			return err
		}
		v.Item, v.Shape = it.Slug, shape.Parse(traits)
		if items[it.Slug] == nil {
			items[it.Slug] = &it
		}
		items[it.Slug].versions = append(items[it.Slug].versions, &v)
		v.semver, err = semver.StrictNewVersion(v.Number)
		return err
	}, `
		SELECT i.slug, i.owner_id, o.name, i.teams, i.building_block, i.successor, i.revision,
			v.id, v.number, v.state, v.reason, v.digest, v.prior_digest, v.notes, v.draft_id, v.author_id, a.name,
			v.submitted_at, v.published_at, v.listing, v.substitutes, v.shape
		FROM items i JOIN users o ON o.id = i.owner_id JOIN versions v ON v.item = i.slug JOIN users a ON a.id = v.author_id
		WHERE i.revision > $1`, revision)
	for _, it := range items {
		it.complete()
	}
	return items, err
}

// complete works out what follows from an item's versions.
func (it *Item) complete() {
	slices.SortFunc(it.versions, func(a, b *Version) int { return b.semver.Compare(a.semver) })
	for _, state := range []State{Published, Deprecated, Retired} {
		if it.Current == nil {
			it.Current = it.first(func(v *Version) bool { return v.State == state })
		}
	}
	it.Listing = cmp.Or(it.Current, it.versions[0]).Listing
	it.words = searchTextOf(it)
}

// nextRevision returns the number under which a transaction's changes to items are found by each index.
func nextRevision(ctx context.Context, tx *store.Tx) (int64, error) {
	if err := tx.Exec(ctx, `UPDATE catalog_state SET revision = revision + 1`); err != nil {
		return 0, err
	}
	return store.Value[int64](ctx, tx, `SELECT revision FROM catalog_state`)
}

// claim opens a change to an item, and fails if the item is no longer as it
// was read. So whatever was decided from the index still holds at the commit.
func claim(ctx context.Context, tx *store.Tx, it *Item) error {
	revision, err := nextRevision(ctx, tx)
	if err != nil {
		return err
	}
	changed, err := tx.Change(ctx, `UPDATE items SET revision = $1 WHERE slug = $2 AND revision = $3`, revision, it.Slug, it.revision)
	if err == nil && changed == 0 {
		return changedMeanwhile(it.Name)
	}
	return err
}

func changedMeanwhile(name string) error {
	return fault.New(fault.Conflict, "Someone has just changed %s. Look at it again, then retry.", name)
}
