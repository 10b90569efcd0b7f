package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"libretto/catalog/change"
	"libretto/catalog/form"
	"libretto/catalog/shape"
	"libretto/catalog/trial"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/tosca"
)

// A Proposal is what the catalog makes of a submission, before it is made.
type Proposal struct {
	Content *Content
	// Refusal is why Submit would fail, or nil.
	Refusal error
	// Unfit is set when the refusal is about the content, which another slug or number would not mend.
	Unfit bool

	Item     *Item // nil for a new item
	Audience Audience
	// TakesAudience is set when the submission may choose another.
	TakesAudience bool

	Base    *Release // the highest release so far, or nil
	Changes change.Changes
	Next    string // the proposed number
	Name    string // the proposed name

	Trials  trial.Report
	Similar []*Item

	number *semver.Version
}

// Allows reports whether an earlier submission's number is at least the proposed one.
func (p *Proposal) Allows(earlier *Version) bool {
	return !earlier.semver.LessThan(semver.MustParse(p.Next))
}

// Listing returns how the catalog would present the submission.
func (p *Proposal) Listing() Listing { return listingOf(p.Name, p.Content.Bundle, p.Content.Template) }

// Propose looks a submission over without making it.
func (c *Catalog) Propose(ctx context.Context, actor auth.Actor, s Submission) (*Proposal, error) {
	p, err := c.propose(ctx, actor, s)
	if err != nil || p.Unfit {
		return p, err
	}
	if p.Trials, err = c.try(ctx, actor, p.Content); err != nil {
		return nil, err
	}
	p.Similar, err = c.similar(ctx, actor, &Version{Item: s.Item, Shape: shape.Of(p.Content.Template)}, p.Content)
	return p, err
}

func (c *Catalog) propose(ctx context.Context, actor auth.Actor, s Submission) (*Proposal, error) {
	all, err := c.indexFor(ctx, actor, auth.Designer)
	if err != nil {
		return nil, err
	}
	content, err := c.Check(ctx, s.Bundle, s.Positions)
	if err != nil {
		return nil, err
	}
	p, t := &Proposal{Content: content, Next: "1.0.0", TakesAudience: true}, content.Template
	if p.Refusal = checkFit(t); p.Refusal != nil {
		p.Unfit = true
		return p, nil
	}
	p.Name = cmp.Or(NameOf(t), form.Label(s.Item))
	p.Audience.BuildingBlock = t.Metadata.Get("building_block").Text() == "true"
	if !validSlug(s.Item) {
		p.Refusal = fault.InField("item", "Name the item with up to %d lower-case letters, digits and hyphens, such as web-shop.", MaxSlug)
		return p, nil
	}
	if it := all.items[s.Item]; it != nil {
		if !it.visibleTo(actor) {
			p.Refusal = fault.InField("item", "The name %s is taken. Choose another.", s.Item)
			return p, nil
		}
		p.Item, p.Audience, p.TakesAudience = it, it.Audience, it.Current == nil && it.ManagedBy(actor)
		if err := c.proposeNumber(ctx, p); err != nil {
			return nil, err
		}
		// An item keeps the name that it was given, until the template changes its own.
		if p.Base == nil && NameOf(t) == "" || p.Base != nil && NameOf(t) == NameOf(p.Base.Template) {
			p.Name = it.Name
		}
	}
	if p.number, p.Refusal = parseNumber(cmp.Or(s.Version, p.Next)); p.Refusal == nil {
		p.Refusal = cmp.Or(checkFree(p.Item, p.number), c.checkNumber(ctx, p.Item, p.number, p.Content), checkText("name", s.Name), checkText("notes", s.Notes))
	}
	if fault.IsFailure(p.Refusal) {
		return nil, p.Refusal
	}
	return p, nil
}

// checkFit refuses a template that cannot be an item.
func checkFit(t *tosca.Template) error {
	if IsAddOn(t) {
		return fault.New(fault.Invalid, "This is an add-on, which extends another template and cannot be ordered on its own. "+
			`If it is whole now, remove "parents" or "link" from its metadata.`)
	}
	if problems := t.Errors(); len(problems) > 0 {
		refusal := &fault.Error{Kind: fault.Invalid, Message: fmt.Sprintf("The template has an error to fix first: %s", problems[0])}
		if len(problems) > 1 {
			refusal.Message = fmt.Sprintf("The template has %d errors to fix first, starting with %s", len(problems), problems[0])
		}
		return refusal
	}
	if t.Nodes.Len() == 0 {
		return fault.New(fault.Invalid, "The template has no nodes, so there would be nothing to order. Add one first.")
	}
	return nil
}

func (c *Catalog) proposeNumber(ctx context.Context, p *Proposal) error {
	next := *semver.New(1, 0, 0, "", "")
	if released := p.Item.Versions(); len(released) > 0 {
		var err error
		if p.Base, err = c.release(ctx, p.Item, released[0]); err != nil {
			return err
		}
		p.Changes = Compare(p.Base.Content, p.Content)
		next = bump(*released[0].semver, p.Changes.Level())
	}
	for checkFree(p.Item, &next) != nil {
		next = next.IncPatch()
	}
	p.Next = next.String()
	return nil
}

func bump(number semver.Version, level change.Level) semver.Version {
	switch level {
	case change.Major:
		return number.IncMajor()
	case change.Minor:
		return number.IncMinor()
	default:
		return number.IncPatch()
	}
}

func checkFree(it *Item, number *semver.Version) error {
	switch taken := it.version(number.String()); {
	case taken == nil:
	case taken.State.Released():
		return conflictIn("version", "%s is %s, and a release never changes. Choose a higher number.", taken, taken.State.Words())
	case taken.State == InReview:
		return conflictIn("version", "%s is in review already. Withdraw it first, or choose another number.", taken)
	}
	return nil
}

func conflictIn(field, format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	return &fault.Error{Kind: fault.Conflict, Message: message, Fields: fault.Fields{{Name: field, Message: message}}}
}

// checkNumber holds a number to its promise: within one major version, each
// release accepts the orders of the one before. it may be nil.
func (c *Catalog) checkNumber(ctx context.Context, it *Item, number *semver.Version, content *Content) error {
	if it == nil || it.Current == nil {
		return nil
	}
	before := it.releaseBefore(number)
	if before == nil {
		return fault.InField("version", "%s is lower than every release of %s. Choose a higher number.", number, it.Slug)
	}
	if before.semver.Major() != number.Major() {
		return nil
	}
	base, err := c.release(ctx, it, before)
	if err != nil {
		return err
	}
	var reasons []string
	for _, breaking := range Compare(base.Content, content).Breaking() {
		reasons = append(reasons, breaking.String())
	}
	if len(reasons) == 0 {
		return nil
	}
	return fault.InField("version", "This breaks orders of %s: %s. That needs a new major version, such as %s.",
		before.Number, oneLine(strings.Join(reasons, "; "), 600), it.Versions()[0].semver.IncMajor())
}

// similar returns the other published items that are near-identical to a version,
// the nearest first. Those that it has a preset for were merged into it, and do not count.
func (c *Catalog) similar(ctx context.Context, actor auth.Actor, v *Version, content *Content) ([]*Item, error) {
	items, err := c.Published(ctx, actor)
	if err != nil {
		return nil, err
	}
	similarity := map[*Item]float64{}
	items = slices.DeleteFunc(items, func(it *Item) bool {
		similarity[it] = shape.Similarity(v.Shape, it.Current.Shape)
		return it.Slug == v.Item || similarity[it] < shape.Near || content.Form.Preset(it.Slug) != nil
	})
	slices.SortStableFunc(items, func(a, b *Item) int { return cmp.Compare(similarity[b], similarity[a]) })
	return items, nil
}

// LastSubmissions returns the latest submission of each draft that has one, by the draft's id.
func (c *Catalog) LastSubmissions(ctx context.Context, actor auth.Actor) (map[string]*Version, error) {
	all, err := c.indexFor(ctx, actor, auth.Designer)
	if err != nil {
		return nil, err
	}
	last := map[string]*Version{}
	for _, it := range all.items {
		for _, v := range it.versions {
			if known := last[v.DraftID]; v.DraftID != "" && it.visibleTo(actor) && (known == nil || v.SubmittedAt.After(known.SubmittedAt)) {
				last[v.DraftID] = v
			}
		}
	}
	return last, nil
}

func (c *Catalog) try(ctx context.Context, actor auth.Actor, content *Content) (trial.Report, error) {
	request, err := c.PlanRequest(ctx, actor, content)
	if err != nil {
		return trial.Report{}, err
	}
	return trial.Run(ctx, request, content.Form)
}
