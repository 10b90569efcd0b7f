// Package auth says who is acting and what they may do.
package auth

import (
	"slices"

	"libretto/internal/fault"
)

// Role is a level of permission. Each role may do all that the ones before it may.
type Role string

// The roles, from the least to the most permitted.
const (
	Consumer Role = "consumer"
	Designer Role = "designer"
	Reviewer Role = "reviewer"
	Admin    Role = "admin"
)

// Roles lists the roles from the least to the most permitted.
var Roles = []Role{Consumer, Designer, Reviewer, Admin}

// Team is a group of people that owns things. Everyone also has a personal
// team, with their own id and name, so that nobody is without one.
type Team struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Personal bool   `json:"personal"`
}

// Actor is the user in whose name something is done. The zero Actor is nobody, and may do nothing.
type Actor struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Role  Role   `json:"role"`
	Teams []Team `json:"teams"` // shared teams by name, then the personal one
	// Credential is the digest of the API token with which they act, if they do.
	Credential string `json:"-"`
}

// SystemID is the id of the System user and of its team.
const SystemID = "system"

// System returns the admin that stands for the command line and for the portal's own work.
func System() Actor {
	team := Team{ID: SystemID, Name: "Libretto", Personal: true}
	return Actor{ID: SystemID, Name: team.Name, Role: Admin, Teams: []Team{team}}
}

// SignedIn reports whether the actor is somebody.
func (a Actor) SignedIn() bool { return a.ID != "" }

// Is reports whether the actor has the role or a higher one.
func (a Actor) Is(role Role) bool {
	return a.SignedIn() && slices.Index(Roles, a.Role) >= slices.Index(Roles, role)
}

// Require returns an error unless the actor has the role or a higher one.
func (a Actor) Require(role Role) error {
	switch {
	case !a.SignedIn():
		return fault.New(fault.Unauthenticated, "Sign in, or send an API token.")
	case !a.Is(role):
		return fault.New(fault.Forbidden, "This needs the %s role. Ask an administrator for it.", role)
	}
	return nil
}

// InTeam reports whether the actor is a member of the team.
func (a Actor) InTeam(teamID string) bool {
	return slices.ContainsFunc(a.Teams, func(t Team) bool { return t.ID == teamID })
}

// ActsFor reports whether the actor may see and change what the team owns: its members and admins may.
func (a Actor) ActsFor(teamID string) bool {
	return a.Is(Admin) || a.InTeam(teamID)
}

// TeamIDs returns the ids of the actor's teams.
func (a Actor) TeamIDs() []string {
	ids := make([]string, len(a.Teams))
	for i, team := range a.Teams {
		ids[i] = team.ID
	}
	return ids
}

// Team returns the actor's team with the given id or name; for "", their first.
func (a Actor) Team(idOrName string) (Team, error) {
	for _, team := range a.Teams {
		if idOrName == "" || idOrName == team.ID || idOrName == team.Name {
			return team, nil
		}
	}
	return Team{}, fault.InField("team", "Choose a team that you belong to.")
}
