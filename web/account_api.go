package web

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/auth/account"
)

type userPath struct {
	User string `path:"user" doc:"The user's id."`
}

type teamPath struct {
	Team string `path:"team" doc:"The team's id."`
}

type teamName struct {
	Name string `json:"name"`
}

type tokenRequest struct {
	Label string `json:"label,omitempty"`
	Days  *int   `json:"days,omitempty" doc:"The days after which it expires: by default 90, and with 0 never. It expires no later than the token that makes it."`
}

type tokenSecret struct {
	Token string `json:"token" doc:"Shown only this once."`
}

type passwordLink struct {
	Link string `json:"link" doc:"Works once, within a week."`
}

type auditPage struct {
	Entries []audit.Entry `json:"entries"`
	Next    string        `json:"next,omitempty" doc:"The value of before for the next page."`
}

func (s *Server) accountAPI() {
	endpoint(s, auth.Consumer, huma.Operation{OperationID: "get-me", Method: http.MethodGet, Path: "/me", Tags: []string{"users"}, Summary: "Say who the token acts as"},
		func(_ context.Context, actor auth.Actor, _ *struct{}) (*body[auth.Actor], error) {
			return answer(actor, nil)
		})
	s.userAPI()
	s.tokenAPI()
	s.teamAPI()
	endpoint(s, auth.Admin, huma.Operation{OperationID: "list-audit", Method: http.MethodGet, Path: "/audit", Summary: "Read the audit log, newest first"},
		func(ctx context.Context, actor auth.Actor, in *struct {
			Text   string `query:"q" doc:"Words that each occur in the entry."`
			Before string `query:"before"`
		}) (*body[auditPage], error) {
			entries, next, err := audit.List(ctx, s.db, actor, audit.Filter(*in))
			return answer(auditPage{Entries: entries, Next: next}, err)
		})
}

func (s *Server) userAPI() {
	endpoint(s, auth.Admin, huma.Operation{OperationID: "list-users", Method: http.MethodGet, Path: "/users", Summary: "List the users"},
		func(ctx context.Context, actor auth.Actor, _ *struct{}) (*body[[]account.User], error) {
			return answer(s.accounts.Users(ctx, actor))
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "add-user", Method: http.MethodPost, Path: "/users", Summary: "Add a user", DefaultStatus: http.StatusCreated},
		func(ctx context.Context, actor auth.Actor, in *body[account.NewUser]) (*body[account.User], error) {
			return answer(s.accounts.AddUser(ctx, actor, in.Body))
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "change-user", Method: http.MethodPut, Path: "/users/{user}", Summary: "Set a user's role and teams, or disable them"},
		func(ctx context.Context, actor auth.Actor, in *struct {
			User string `path:"user"`
			Body account.Access
		}) (*body[account.User], error) {
			return answer(s.accounts.SetAccess(ctx, actor, in.User, in.Body))
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "add-password-link", Method: http.MethodPost, Path: "/users/{user}/password-link", Summary: "Make a link on which a user chooses a new password", DefaultStatus: http.StatusCreated},
		func(ctx context.Context, actor auth.Actor, in *userPath) (*body[passwordLink], error) {
			secret, err := s.accounts.NewPasswordLink(ctx, actor, in.User)
			return answer(passwordLink{Link: s.config.Link(PasswordPath(secret))}, err)
		})
}

func (s *Server) tokenAPI() {
	const whose = "One's own or, for an admin, anyone's."
	endpoint(s, auth.Consumer, huma.Operation{OperationID: "list-tokens", Method: http.MethodGet, Path: "/users/{user}/tokens", Summary: "List a user's API tokens", Description: whose},
		func(ctx context.Context, actor auth.Actor, in *userPath) (*body[[]account.Token], error) {
			return answer(s.accounts.Tokens(ctx, actor, in.User))
		})
	endpoint(s, auth.Consumer, huma.Operation{OperationID: "add-token", Method: http.MethodPost, Path: "/users/{user}/tokens", Summary: "Make an API token", Description: whose, DefaultStatus: http.StatusCreated},
		func(ctx context.Context, actor auth.Actor, in *struct {
			User string `path:"user"`
			Body tokenRequest
		}) (*body[tokenSecret], error) {
			secret, err := s.accounts.AddToken(ctx, actor, in.User, in.Body.Label, *cmp.Or(in.Body.Days, new(account.DefaultTokenDays)))
			return answer(tokenSecret{Token: secret}, err)
		})
	endpoint(s, auth.Consumer, huma.Operation{OperationID: "revoke-token", Method: http.MethodDelete, Path: "/users/{user}/tokens/{token}", Summary: "Revoke an API token", Description: whose},
		func(ctx context.Context, actor auth.Actor, in *struct {
			User  string `path:"user"`
			Token string `path:"token" doc:"The token's id."`
		}) (*struct{}, error) {
			return nil, s.accounts.RevokeToken(ctx, actor, in.User, in.Token)
		})
}

func (s *Server) teamAPI() {
	endpoint(s, auth.Admin, huma.Operation{OperationID: "list-teams", Method: http.MethodGet, Path: "/teams", Summary: "List the shared teams"},
		func(ctx context.Context, actor auth.Actor, _ *struct{}) (*body[[]auth.Team], error) {
			return answer(s.accounts.Teams(ctx, actor))
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "add-team", Method: http.MethodPost, Path: "/teams", Summary: "Add a team", DefaultStatus: http.StatusCreated},
		func(ctx context.Context, actor auth.Actor, in *body[teamName]) (*body[auth.Team], error) {
			return answer(s.accounts.AddTeam(ctx, actor, in.Body.Name))
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "remove-team", Method: http.MethodDelete, Path: "/teams/{team}", Summary: "Remove a team that owns nothing"},
		func(ctx context.Context, actor auth.Actor, in *teamPath) (*struct{}, error) {
			return nil, s.accounts.RemoveTeam(ctx, actor, in.Team)
		})
}
