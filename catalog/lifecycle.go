package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
)

// move changes the state of one version.
func (c *Catalog) move(ctx context.Context, actor auth.Actor, it *Item, v *Version, to State, action Action, text string) error {
	return c.db.Write(ctx, func(tx *store.Tx) error {
		if err := claim(ctx, tx, it); err != nil {
			return err
		}
		return setState(ctx, tx, actor, v, to, action, text)
	})
}

func setState(ctx context.Context, tx *store.Tx, actor auth.Actor, v *Version, to State, action Action, text string) error {
	publishedAt, reason := v.PublishedAt, ""
	if action == Approved {
		publishedAt = new(store.Now())
	}
	if to == Deprecated || to == Retired {
		reason = strings.TrimSpace(text)
	}
	err := tx.Exec(ctx, `UPDATE versions SET state = $1, reason = $2, published_at = $3 WHERE id = $4`, to, reason, publishedAt, v.ID)
	if err != nil {
		return err
	}
	if to == Published { // the item is in use again
		if err := setSuccessor(ctx, tx, v.Item, ""); err != nil {
			return err
		}
	}
	return record(ctx, tx, actor, v, action, text)
}

func checkManager(it *Item, actor auth.Actor) error {
	if !it.ManagedBy(actor) {
		return fault.New(fault.Forbidden, "Only %s, who owns %s, or a reviewer can do this.", it.Owner, it.Name)
	}
	return nil
}

// Managed returns an item whose settings the actor may change.
func (c *Catalog) Managed(ctx context.Context, actor auth.Actor, slug string) (*Item, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return nil, err
	}
	it, err := c.Item(ctx, actor, slug)
	if err != nil {
		return nil, err
	}
	return it, checkManager(it, actor)
}

// Mark deprecates, retires or reinstates a released version. Consumers see the reason.
func (c *Catalog) Mark(ctx context.Context, actor auth.Actor, slug, number string, action Action, reason string) error {
	it, v, err := c.findAs(ctx, actor, auth.Designer, slug, number)
	if err != nil {
		return err
	}
	step, known := map[Action]struct {
		to   State
		from []State
	}{
		Deprecate: {Deprecated, []State{Published}},
		Retire:    {Retired, []State{Published, Deprecated}},
		Reinstate: {Published, []State{Deprecated, Retired}},
	}[action]
	if !known {
		return fault.New(fault.Invalid, "Choose whether to deprecate, retire or reinstate the version.")
	}
	if err := cmp.Or(checkManager(it, actor), checkState(v, step.from...)); err != nil {
		return err
	}
	return c.move(ctx, actor, it, v, step.to, action, reason)
}

// Supersede deprecates every published version of some items in favour of
// another item, all or none. Each is replaced by the preset that is named after it.
func (c *Catalog) Supersede(ctx context.Context, actor auth.Actor, successor string, slugs []string) error {
	next, _, err := c.findAs(ctx, actor, auth.Designer, successor, "")
	if err != nil {
		return err
	}
	if err := checkState(next.Current, Published); err != nil {
		return err
	}
	var items []*Item
	for _, slug := range slices.Compact(slices.Sorted(slices.Values(slugs))) {
		it, err := c.Managed(ctx, actor, slug)
		if err != nil {
			return err
		}
		if !next.reaches(it.Audience) || slug == successor {
			return fault.New(fault.Conflict, "%s cannot replace %s: it must be another item, and visible to all who see that one.", successor, slug)
		}
		items = append(items, it)
	}
	return c.db.Write(ctx, func(tx *store.Tx) error {
		for _, it := range items {
			if err := supersede(ctx, tx, actor, it, successor); err != nil {
				return err
			}
		}
		return nil
	})
}

func supersede(ctx context.Context, tx *store.Tx, actor auth.Actor, it *Item, successor string) error {
	if err := claim(ctx, tx, it); err != nil {
		return err
	}
	for _, v := range it.versions {
		if v.State == Published {
			if err := setState(ctx, tx, actor, v, Deprecated, Deprecate, "It has been replaced."); err != nil {
				return err
			}
		}
	}
	return setSuccessor(ctx, tx, it.Slug, successor)
}

func setSuccessor(ctx context.Context, tx *store.Tx, slug, successor string) error {
	return tx.Exec(ctx, `UPDATE items SET successor = $1 WHERE slug = $2`, successor, slug)
}

// reaches reports whether a includes everyone in other.
func (a Audience) reaches(other Audience) bool {
	missing := func(team string) bool { return !slices.Contains(a.Teams, team) }
	allTeams := len(a.Teams) == 0 || len(other.Teams) > 0 && !slices.ContainsFunc(other.Teams, missing)
	return allTeams && (other.BuildingBlock || !a.BuildingBlock)
}

// Teams returns the teams to which an item can be limited.
func (c *Catalog) Teams(ctx context.Context, actor auth.Actor) ([]auth.Team, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return nil, err
	}
	return auth.SharedTeams(ctx, c.db)
}

// SetAudience changes who sees an item. Teams are given by id or name.
func (c *Catalog) SetAudience(ctx context.Context, actor auth.Actor, slug string, audience Audience) error {
	it, err := c.Managed(ctx, actor, slug)
	if err != nil {
		return err
	}
	audience, words, err := c.checkAudience(ctx, audience)
	if err != nil {
		return err
	}
	return c.db.Write(ctx, func(tx *store.Tx) error {
		if err := saveItem(ctx, tx, actor, it, slug, audience); err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: "item.visibility", Subject: slug, Link: it.Link(), Detail: words})
	})
}

// checkAudience returns the audience with its teams as ids, and in words.
func (c *Catalog) checkAudience(ctx context.Context, a Audience) (Audience, string, error) {
	teams, err := auth.SharedTeams(ctx, c.db)
	if err != nil {
		return a, "", err
	}
	ids, names := []string{}, []string{}
	for _, given := range a.Teams {
		i := slices.IndexFunc(teams, func(t auth.Team) bool { return t.ID == given || strings.EqualFold(t.Name, given) })
		if i < 0 {
			return a, "", fault.InField("teams", "There is no team %q.", given)
		}
		if !slices.Contains(ids, teams[i].ID) {
			ids, names = append(ids, teams[i].ID), append(names, teams[i].Name)
		}
	}
	words := "Visible to " + cmp.Or(strings.Join(names, ", "), "everyone")
	if a.BuildingBlock {
		words += ", as a building block"
	}
	return Audience{ids, a.BuildingBlock}, words, nil
}

func (a Audience) save(ctx context.Context, tx *store.Tx, slug string) error {
	return tx.Exec(ctx, `UPDATE items SET teams = $1, building_block = $2 WHERE slug = $3`, store.JSON(a.Teams), a.BuildingBlock, slug)
}
