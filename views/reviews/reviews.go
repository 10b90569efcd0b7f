// Package reviews shows how a draft is submitted, and how a submission is reviewed.
package reviews

import (
	"cmp"
	"slices"

	"libretto/catalog"
	"libretto/catalog/change"
	"libretto/designer/diagram"
	"libretto/internal/auth"
	"libretto/internal/tosca"
	"libretto/views/items"
	"libretto/views/ui"
)

// shownSimilar is how many near-identical items a warning names.
const shownSimilar = 5

// Submission is what the page for submitting a draft shows.
type Submission struct {
	*catalog.Proposal
	DraftID, DraftName string
	Open               *catalog.Version // the draft's last submission, if that is not released
	Teams              []auth.Team
	Form               ui.Form
}

func (s Submission) path() string { return "/drafts/" + s.DraftID + "/submit" }

func (s Submission) published() bool { return s.Item != nil && s.Item.Current != nil }

func (s Submission) itemHelp() string {
	if s.published() {
		return "This becomes a new version of “" + s.Item.Name + "”. For a new item, choose another name."
	}
	return "This becomes a new item. For a new version of an item, give that item's name."
}

func (s Submission) inReview() bool { return s.Open != nil && s.Open.State == catalog.InReview }

func (s Submission) versionHelp() string {
	if s.Base == nil {
		return "Three numbers: major, minor and patch."
	}
	why := map[change.Level]string{
		change.Major: "the changes break existing orders", change.Minor: "the changes add to what can be ordered",
		change.Patch: "orders stay as they are",
	}[s.Changes.Level()]
	return s.Next + " is proposed after " + s.Base.Version.Number + ", as " + why + "."
}

// preview stands for the version that is yet to be. An icon from its files has no address until then.
func (s Submission) preview() *catalog.Version {
	listing := s.Listing()
	listing.Name, listing.Image = cmp.Or(s.Form.Values.Get("name"), listing.Name), ""
	return &catalog.Version{Listing: listing}
}

func standingLink(v *catalog.Version) string {
	if v.State.Released() {
		return v.Link()
	}
	return v.ReviewLink()
}

func picture(r *catalog.Review) *diagram.Picture {
	var before *tosca.Template
	if r.Base != nil {
		before = r.Base.Template
	}
	return items.Arranged(diagram.Compare(before, r.Template), r.Content)
}

func tabs(r *catalog.Review) []ui.Link {
	path := r.Version.ReviewLink()
	return []ui.Link{{Label: "Overview", Href: path}, {Label: "Text", Href: path + "/text"}, {Label: "Form", Href: path + "/form"}}
}

func inState(all []*catalog.Version, state catalog.State) []*catalog.Version {
	return slices.DeleteFunc(slices.Clone(all), func(v *catalog.Version) bool { return v.State != state })
}

func iconOf(kind change.Kind) string {
	return map[change.Kind]string{change.Added: "circle-plus", change.Removed: "circle-minus", change.Changed: "circle-dot"}[kind]
}

func did(action catalog.Action) string {
	return map[catalog.Action]string{
		catalog.Submitted: "submitted", catalog.Imported: "imported", catalog.Commented: "commented",
		catalog.RequestChanges: "requested changes", catalog.Approved: "approved", catalog.Withdrew: "withdrew it",
		catalog.Deprecate: "deprecated it", catalog.Retire: "retired it", catalog.Reinstate: "published it again",
	}[action]
}

func audience(a catalog.Audience) string {
	words := "for everyone"
	if len(a.Teams) > 0 {
		words = "for " + ui.Count(len(a.Teams), "team", "teams")
	}
	if a.BuildingBlock {
		words += ", as a building block"
	}
	return words
}
