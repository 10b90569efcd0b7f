// Package drafts renders the pages around the designer: the list of drafts, and a draft's start,
// history, origin and settings.
package drafts

import (
	"fmt"
	"strconv"
	"strings"

	"libretto/catalog"
	"libretto/designer"
	"libretto/designer/diagram"
	"libretto/internal/auth"
	"libretto/views/items"
	"libretto/views/ui"
)

// Listing is one page of the list of drafts.
type Listing struct {
	Query  designer.Query
	Drafts []designer.Draft
	More   bool
	// Submitted has the last submission of a draft, by its id.
	Submitted map[string]*catalog.Version
}

func (l Listing) next() string {
	if !l.More {
		return ""
	}
	return strconv.Itoa(l.Query.Skip + designer.PageSize)
}

// The ways to start a draft.
const (
	FromBlank  = "blank"
	FromUpload = "upload"
	FromPaste  = "paste"
)

func startTabs(from string) []ui.Link {
	tab := func(label, way string) ui.Link {
		return ui.Link{Label: label, Href: "/drafts/new?from=" + way, Current: from == way}
	}
	return []ui.Link{tab("Empty canvas", FromBlank), tab("Upload a file", FromUpload), tab("Paste YAML", FromPaste)}
}

// teamOptions lists who a draft can be open to. present is the draft as it is, if it exists.
func teamOptions(actor auth.Actor, present designer.Draft) []ui.Option {
	options := []ui.Option{{Label: "All designers"}}
	if present.TeamID != "" && !actor.InTeam(present.TeamID) {
		options = append(options, ui.Option{Value: present.TeamID, Label: "Only " + present.Team})
	}
	for _, team := range actor.Teams {
		label := "Only the team " + team.Name
		if team.Personal {
			label = "Only me"
		}
		options = append(options, ui.Option{Value: team.ID, Label: label})
	}
	return options
}

func draftTabs(d designer.Draft, current string) []ui.Link {
	var tabs []ui.Link
	for _, label := range []string{"History", "Origin", "Settings"} {
		if label != "Origin" || d.Origin != nil {
			tabs = append(tabs, ui.Link{Label: label, Href: d.Link() + "/" + strings.ToLower(label), Current: label == current})
		}
	}
	return tabs
}

// Past is a page of a draft's history, with two of its revisions compared.
type Past struct {
	Draft      designer.Draft
	Steps      []designer.Step
	More       bool
	Before     int64 // the page
	From, To   int64
	Comparison *designer.Comparison
}

func (p Past) next() string {
	if !p.More {
		return ""
	}
	return strconv.FormatInt(p.Steps[len(p.Steps)-1].First, 10)
}

func (p Past) link(from, to int64) string {
	link := fmt.Sprintf("%s/history?from=%d&to=%d", p.Draft.Link(), max(from, 1), to)
	if p.Before > 0 {
		link += fmt.Sprintf("&before=%d", p.Before)
	}
	return link
}

func (p Past) shows(s designer.Step) bool { return p.From == max(s.First-1, 1) && p.To == s.Revision }

func (p Past) title() string {
	for _, s := range p.Steps {
		if p.shows(s) {
			return s.Summary
		}
	}
	return fmt.Sprintf("From revision %d to %d", p.From, p.To)
}

// isLatest reports whether nothing that the history lists came after a revision.
func (p Past) isLatest(revision int64) bool {
	return revision == p.Draft.Revision || p.Before == 0 && len(p.Steps) > 0 && revision >= p.Steps[0].Revision
}

func picture(c *designer.Comparison) *diagram.Picture {
	return items.Arranged(diagram.Compare(c.Before.Template, c.After.Template), c.After)
}

func choiceLabel(c designer.Choice) string {
	return map[designer.Choice]string{designer.Ours: "Keep this draft's", designer.Theirs: "Take the origin's", designer.Both: "Keep both"}[c]
}
