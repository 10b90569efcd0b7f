// Package account keeps users and teams, and the credentials by which people prove who they are.
package account

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
)

const (
	maxNameLength = 64
	usersPerPage  = 50
)

// Accounts is the set of users and teams of one installation.
type Accounts struct {
	db     *store.DB
	hasher hasher
	now    func() time.Time // the clock of the limits on attempts
}

// New returns the accounts kept in db.
func New(db *store.DB) *Accounts {
	return &Accounts{db: db, hasher: newHasher(), now: store.Now}
}

// User is a person's account.
type User struct {
	ID          string      `json:"id"`
	Name        string      `json:"name"`
	Role        auth.Role   `json:"role" enum:"consumer,designer,reviewer,admin"`
	Teams       []auth.Team `json:"teams" doc:"The shared teams that the user belongs to."`
	Disabled    bool        `json:"disabled"`
	HasPassword bool        `json:"has_password"`
	CreatedAt   time.Time   `json:"created_at"`

	Issuer        string   `json:"issuer,omitempty" doc:"The provider through which the user signs in. It decides their name and role."`
	ProvidedTeams []string `json:"provided_teams,omitempty" doc:"The ids of the teams that they are in because of a group at the provider."`
	admittedUntil *time.Time
}

// Link returns the path of the page on which an admin manages the user.
func (u User) Link() string { return "/admin/users/" + u.ID }

// NewUser describes a user to add.
type NewUser struct {
	Name     string    `json:"name"`
	Role     auth.Role `json:"role" enum:"consumer,designer,reviewer,admin"`
	Password string    `json:"password,omitempty" doc:"Without one, the user needs a token or a one-time link."`
	Teams    []string  `json:"teams,omitempty" doc:"Ids or names of teams."`
}

// AddUser adds a user, with their personal team.
func (a *Accounts) AddUser(ctx context.Context, actor auth.Actor, user NewUser) (User, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return User{}, err
	}
	hash, err := a.prepare(&user, user.Password != "")
	if err != nil {
		return User{}, err
	}
	var added User
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		added, err = insertUser(ctx, tx, actor, user, hash)
		return err
	})
	return added, err
}

// prepare checks a new user and returns the hash of their password.
func (a *Accounts) prepare(user *NewUser, withPassword bool) (string, error) {
	var fields fault.Fields
	user.Name = checkName(&fields, user.Name)
	checkRole(&fields, user.Role)
	if withPassword {
		checkPassword(&fields, user.Password)
	}
	if err := fields.Err(); err != nil || !withPassword {
		return "", err
	}
	return a.hasher.hash(user.Password)
}

func insertUser(ctx context.Context, tx *store.Tx, actor auth.Actor, user NewUser, hash string) (User, error) {
	id := store.NewID()
	if err := createUser(ctx, tx, id, user, hash); err != nil {
		return User{}, err
	}
	return setTeams(ctx, tx, actor, "user.add", id, user.Teams)
}

// createUser stores a user with their personal team alone.
func createUser(ctx context.Context, tx *store.Tx, id string, user NewUser, hash string) error {
	err := tx.Exec(ctx, `INSERT INTO users (id, name, name_key, role, password_hash, created_at) VALUES ($1, $2, $3, $4, $5, $6)`,
		id, user.Name, nameKey(user.Name), user.Role, hash, store.Now())
	if store.IsDuplicate(err) {
		return fault.InField("name", "There is already a user named %s.", user.Name)
	} else if err != nil {
		return err
	}
	if err := tx.Exec(ctx, `INSERT INTO teams (id, name, personal) VALUES ($1, $2, TRUE)`, id, user.Name); err != nil {
		return err
	}
	return tx.Exec(ctx, `INSERT INTO team_members (user_id, team_id) VALUES ($1, $1)`, id)
}

func (u User) actor() auth.Actor {
	teams := append(slices.Clone(u.Teams), auth.Team{ID: u.ID, Name: u.Name, Personal: true})
	return auth.Actor{ID: u.ID, Name: u.Name, Role: u.Role, Teams: teams}
}

// Users lists all users by name.
func (a *Accounts) Users(ctx context.Context, actor auth.Actor) ([]User, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return nil, err
	}
	return readUsers(ctx, a.db, `TRUE`)
}

// FindUsers returns a page of the users whose names hold a text, and the after of the next page if there is one.
func (a *Accounts) FindUsers(ctx context.Context, actor auth.Actor, text, after string) (users []User, next string, err error) {
	if err := actor.Require(auth.Admin); err != nil {
		return nil, "", err
	}
	users, err = readUsers(ctx, a.db, `u.id IN (SELECT id FROM users WHERE name_key > $1 AND name_key LIKE $2 ESCAPE '\' ORDER BY name_key LIMIT $3)`,
		after, "%"+store.Like(nameKey(text))+"%", usersPerPage+1)
	users, next = store.Page(users, usersPerPage, func(u User) string { return nameKey(u.Name) })
	return users, next, err
}

// User returns the user with the given id.
func (a *Accounts) User(ctx context.Context, actor auth.Actor, id string) (User, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return User{}, err
	}
	return readUser(ctx, a.db, `u.id = $1`, id)
}

// UserNamed returns the user with the given name, in whatever case.
func (a *Accounts) UserNamed(ctx context.Context, actor auth.Actor, name string) (User, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return User{}, err
	}
	user, err := readUser(ctx, a.db, `u.name_key = $1`, nameKey(name))
	if fault.Is(err, fault.NotFound) {
		return User{}, fault.New(fault.NotFound, "There is no user named %q.", name)
	}
	return user, err
}

func readUser(ctx context.Context, q store.Querier, where string, args ...any) (User, error) {
	users, err := readUsers(ctx, q, where, args...)
	if err != nil {
		return User{}, err
	}
	if len(users) == 0 {
		return User{}, fault.New(fault.NotFound, "There is no such user.")
	}
	return users[0], nil
}

// readUsers is one query, as it runs for every request.
func readUsers(ctx context.Context, q store.Querier, where string, args ...any) ([]User, error) {
	users := []User{}
	err := q.Each(ctx, func(row store.Row) error {
		u, team := User{Teams: []auth.Team{}}, auth.Team{}
		var provided bool
		err := row.Scan(&u.ID, &u.Name, &u.Role, &u.Disabled, &u.HasPassword, &u.CreatedAt, &u.Issuer, &u.admittedUntil,
			&team.ID, &team.Name, &team.Personal, &provided)
		if err != nil {
			return err
		}
		if len(users) == 0 || users[len(users)-1].ID != u.ID {
			users = append(users, u)
		}
		last := &users[len(users)-1]
		if !team.Personal {
			last.Teams = append(last.Teams, team)
		}
		if provided {
			last.ProvidedTeams = append(last.ProvidedTeams, team.ID)
		}
		return nil
	}, `
		SELECT u.id, u.name, u.role, u.disabled, u.password_hash <> '', u.created_at, COALESCE(u.issuer, ''), u.admitted_until,
			t.id, t.name, t.personal, m.provided
		FROM users u JOIN team_members m ON m.user_id = u.id JOIN teams t ON t.id = m.team_id
		WHERE u.id <> '`+auth.SystemID+`' AND `+where+` ORDER BY u.name_key, t.name_key`, args...)
	return users, err
}

func nameKey(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// CheckName returns an error unless a user or a team can have the name.
func CheckName(name string) error {
	var fields fault.Fields
	checkName(&fields, name)
	return fields.Err()
}

// checkName returns the name without the spaces around it.
func checkName(fields *fault.Fields, name string) string {
	name = strings.TrimSpace(name)
	switch {
	case name == "":
		fields.Add("name", "Enter a name.")
	case utf8.RuneCountInString(name) > maxNameLength:
		fields.Add("name", "A name has at most %d characters.", maxNameLength)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }):
		fields.Add("name", "A name cannot hold line breaks or invisible characters.")
	}
	return name
}

func checkRole(fields *fault.Fields, role auth.Role) {
	if !slices.Contains(auth.Roles, role) {
		fields.Add("role", "Choose consumer, designer, reviewer or admin.")
	}
}
