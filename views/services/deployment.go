package serviceview

import (
	"slices"

	"libretto/catalog/service"
	"libretto/internal/auth"
	"libretto/internal/prose"
	"libretto/internal/target"
	"libretto/views/ui"
)

// A partProgress is one row of what a target reports.
type partProgress struct {
	name string
	target.NodeStatus
}

// progressOf returns the parts that the target has reported on in the order of
// the plan, but for the failed ones, which come first, and counts those that are ready.
func progressOf(s *service.Detail) (rows []partProgress, ready int) {
	var failed []partProgress
	for _, n := range s.Current.Plan.Nodes {
		status, reported := s.Deployment.Nodes[n.ID]
		switch row := (partProgress{prose.Name(n.ID), status}); {
		case status.Phase == target.Failed:
			failed = append(failed, row)
		case reported:
			rows = append(rows, row)
		}
		if status.Phase == target.Ready {
			ready++
		}
	}
	return slices.Concat(failed, rows), ready
}

func phaseWords(phase target.Phase) (ui.Tone, string) {
	switch phase {
	case target.Ready:
		return ui.Success, "Ready"
	case target.Working:
		return ui.Accent, "In progress"
	case target.Failed:
		return ui.Danger, "Failed"
	default:
		return ui.Neutral, "Not started"
	}
}

func taskTitle(s *service.Detail) string {
	doing, failed := "Changing it on ", "The change has failed on "
	switch task := s.Deployment.Task; {
	case task == service.TaskRemove:
		doing, failed = "Removing it from ", "It could not be removed from "
	case task == service.TaskRepair:
		doing, failed = "Repairing it on ", "The repair has failed on "
	case task == service.TaskCheck:
		doing = "Checking for drift on "
	case s.Realised == 0:
		doing, failed = "Setting it up on ", "It could not be set up on "
	}
	if s.State == target.Faulty {
		return failed + s.Target
	}
	return doing + s.Target
}

// canFallBack reports whether a failed service has an earlier revision that ran.
func canFallBack(s *service.Detail) bool {
	return s.State == target.Faulty && s.Realised > 0 && canRollBack(s, s.Realised)
}

func targetName(s service.Service) string {
	if s.OnTarget() {
		return s.Target
	}
	return "Inventory only"
}

// offered returns the targets that can realise the order.
func (w *Wizard) offered() []service.Fit {
	return slices.DeleteFunc(slices.Clone(w.Fits), func(fit service.Fit) bool { return !fit.Realisable })
}

// DefaultTarget returns the target that the form proposes: the first that the actor's first team can use.
func (w *Wizard) DefaultTarget(actor auth.Actor) string {
	for _, fit := range w.offered() {
		if slices.Contains(fit.Teams, actor.Teams[0]) {
			return fit.Target
		}
	}
	return target.InventoryOnly
}

func fitHelp(fit service.Fit, actor auth.Actor) string {
	help := service.Sentence(fit.Description)
	if len(fit.Teams) < len(actor.Teams) {
		help += " For " + auth.TeamNames(fit.Teams) + "."
	}
	return help
}

// consequence says what confirming sets off.
func (w *Wizard) consequence() string {
	s := w.Proposal.Service
	switch {
	case w.Removal && s.OnTarget():
		return "All that the service has on " + s.Target + " is deleted, with its stored data. This cannot be undone. Its history is kept."
	case w.Removal:
		return "This cannot be undone. The service's history is kept."
	case !s.OnTarget():
		return "The service will be recorded in the inventory. Nothing is started."
	case s.State == target.Waiting:
		return "Nothing is started while the service waits."
	}
	return "Work on " + s.Target + " starts at once. The service's page shows how it goes."
}
