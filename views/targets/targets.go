// Package targetview holds the admin's pages about targets, and what other pages
// show of them: where an item can run, and its translations.
package targetview

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"libretto/catalog/service"
	"libretto/catalog/targets"
	"libretto/internal/auth"
	"libretto/internal/prose"
	"libretto/internal/target"
	"libretto/views/ui"
)

// Managed is all that a target's page shows. At most one of its forms has an error.
type Managed struct {
	*targets.Detail
	Choices         []auth.Team
	Settings, Grant ui.Form
}

func (m Managed) settings() ui.Form {
	if m.Settings.Values != nil {
		return m.Settings
	}
	return ui.Form{Values: url.Values{"description": {m.Description}}, Err: m.Settings.Err}
}

func (m Managed) teamOptions() []ui.Option {
	options := make([]ui.Option, len(m.Choices))
	for i, team := range m.Choices {
		options[i] = ui.Option{Value: team.ID, Label: teamLabel(team)}
	}
	return options
}

func teamLabel(team auth.Team) string {
	if team.Personal {
		return team.Name + " (personal)"
	}
	return team.Name
}

func health(t *targets.Target) (ui.Tone, string) {
	switch {
	case t.Problem != "":
		return ui.Danger, "Test failed"
	case len(t.Connection.Warnings) > 0:
		return ui.Warning, "Works, with warnings"
	}
	return ui.Success, "Works"
}

func isCluster(kind target.Kind) bool {
	return (&targets.Target{KindName: kind.Name()}).HasNamespaces()
}

func kindIcon(kind target.Kind) string {
	if isCluster(kind) {
		return "container"
	}
	return "cloud"
}

func credentialsName(kind target.Kind) string {
	if isCluster(kind) {
		return "kubeconfig"
	}
	return "clouds.yaml"
}

// DocumentName returns what a kind of target calls a translation.
func DocumentName(kind target.Kind) string {
	if isCluster(kind) {
		return "Kubernetes manifests"
	}
	return "Heat template"
}

// A Translated is a draft, an item or a service in the language of a kind of target.
type Translated struct {
	Kind target.Kind
	// Preview is nil if there is no plan to translate, and Err then says why.
	*service.Preview
	Err error
	// Link is the address of its page.
	Link string
}

func (t Translated) verdict() (ui.Tone, string) {
	if t.Preview == nil {
		return ui.Danger, "No plan"
	}
	return verdict(t.Gaps)
}

func verdict(gaps []target.Gap) (ui.Tone, string) {
	if slices.ContainsFunc(gaps, target.Gap.Blocks) {
		return ui.Warning, "Cannot run it"
	}
	return ui.Success, "Can run it"
}

func (t Translated) written() bool { return t.Preview != nil && t.Document != "" }

func (t Translated) download() string {
	address, _ := url.Parse(t.Link) // it is one of the portal's own
	address.Path += "/download"
	return address.String()
}

// mostGaps bounds a list, since a large plan may have thousands.
const mostGaps = 100

// A gapLine has the parts of which a target says the same.
type gapLine struct {
	parts   []string
	message string
	blocks  bool
}

func (l *gapLine) subject() string {
	const most = 4
	if more := len(l.parts) - most; more > 1 {
		return fmt.Sprintf("%s and %d more", strings.Join(l.parts[:most], ", "), more)
	}
	return strings.Join(l.parts, ", ")
}

func blocking(gaps []target.Gap) []target.Gap {
	return slices.DeleteFunc(slices.Clone(gaps), func(g target.Gap) bool { return !g.Blocks() })
}

// gapLines puts first what rules out an order.
func gapLines(gaps []target.Gap) []*gapLine {
	var grave, notes []*gapLine
	lines := map[target.Gap]*gapLine{}
	for _, gap := range gaps {
		alike := target.Gap{Severity: gap.Severity, Message: gap.Message}
		line := lines[alike]
		if line == nil {
			line = &gapLine{message: gap.Message, blocks: gap.Blocks()}
			if lines[alike] = line; line.blocks {
				grave = append(grave, line)
			} else {
				notes = append(notes, line)
			}
		}
		if gap.Node != "" {
			line.parts = append(line.parts, prose.Name(gap.Node))
		}
	}
	return append(grave, notes...)
}
