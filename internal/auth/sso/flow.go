package sso

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"

	"libretto/internal/auth/account"
	"libretto/internal/fault"
	"libretto/internal/secret"
)

const (
	// Patience is how long a person may take at the provider.
	Patience       = 15 * time.Minute
	requestTimeout = 10 * time.Second
)

// Provider is the portal's side of the exchange. It keeps nothing between two
// requests, so any replica can finish a sign-in, and none needs the provider in order to start.
type Provider struct {
	config    Config
	keeper    *secret.Keeper
	client    *http.Client
	discovery singleflight.Group
}

// New returns the provider of a configuration that has passed its Check.
func New(config Config, keeper *secret.Keeper) *Provider {
	return &Provider{config: config, keeper: keeper, client: &http.Client{Timeout: requestTimeout}}
}

// A Departure sends a browser to the provider.
type Departure struct {
	URL   string
	State string // comes back as a parameter
	// Ticket is for the browser to keep and show on its return, which proves that the sign-in began there.
	Ticket string
}

// ticket is sealed with the state as its owner.
type ticket struct {
	Nonce, Verifier string
	ReturnURL, Next string
	Expires         time.Time
}

// Begin starts a sign-in. The provider sends the browser back to returnURL, and Finish gives next back.
func (p *Provider) Begin(ctx context.Context, returnURL, next string) (Departure, error) {
	server, err := p.discover(ctx)
	if err != nil {
		return Departure{}, err
	}
	state := rand.Text()
	t := ticket{Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), ReturnURL: returnURL, Next: next, Expires: time.Now().Add(Patience)}
	plain, err := json.Marshal(t)
	return Departure{
		URL:    p.oauth(server, returnURL).AuthCodeURL(state, oidc.Nonce(t.Nonce), oauth2.S256ChallengeOption(t.Verifier)),
		State:  state,
		Ticket: base64.RawURLEncoding.EncodeToString(p.keeper.Seal(plain, "sign-in "+state)),
	}, err
}

// Finish returns who the provider says has signed in, given the query with which the browser came back.
func (p *Provider) Finish(ctx context.Context, sealedTicket string, answer url.Values) (who account.Identity, next string, err error) {
	t, ok := p.open(sealedTicket, answer.Get("state"))
	if !ok {
		return who, "", fault.New(fault.Invalid, "This sign-in has expired, or was begun in another browser. Start it again.")
	}
	if code := answer.Get("error"); code != "" {
		return who, t.Next, fault.New(fault.Forbidden, "The provider did not sign you in. It says: %.300s", cmp.Or(answer.Get("error_description"), code))
	}
	server, err := p.discover(ctx)
	if err != nil {
		return who, t.Next, err
	}
	said, err := p.redeem(oidc.ClientContext(ctx, p.client), server, t, answer.Get("code"))
	if err != nil {
		return who, t.Next, explain(ctx, err)
	}
	who, err = p.identity(said)
	return who, t.Next, err
}

func (p *Provider) open(sealedTicket, state string) (t ticket, ok bool) {
	sealed, err := base64.RawURLEncoding.DecodeString(sealedTicket)
	if err != nil {
		return t, false
	}
	plain, err := p.keeper.Open(sealed, "sign-in "+state)
	ok = err == nil && json.Unmarshal(plain, &t) == nil && time.Now().Before(t.Expires)
	return t, ok
}

func (p *Provider) redeem(ctx context.Context, server *oidc.Provider, t ticket, code string) (claims, error) {
	tokens, err := p.oauth(server, t.ReturnURL).Exchange(ctx, code, oauth2.VerifierOption(t.Verifier))
	if err != nil {
		return nil, err
	}
	said, err := p.verified(ctx, server, tokens, t.Nonce)
	if err != nil {
		return nil, err
	}
	return p.complete(ctx, server, tokens, said)
}

// discover asks anew each time, so that people learn here, and not from their browser, that the provider is down.
func (p *Provider) discover(ctx context.Context) (*oidc.Provider, error) {
	server, err, _ := p.discovery.Do("", func() (any, error) {
		return oidc.NewProvider(oidc.ClientContext(context.WithoutCancel(ctx), p.client), p.config.Issuer)
	})
	if err != nil {
		return nil, explain(ctx, err)
	}
	return server.(*oidc.Provider), nil
}

func (p *Provider) oauth(server *oidc.Provider, returnURL string) *oauth2.Config {
	config := &oauth2.Config{
		ClientID: p.config.ClientID, ClientSecret: p.config.ClientSecret, Endpoint: server.Endpoint(), RedirectURL: returnURL,
		Scopes: p.scopes(server),
	}
	if config.ClientSecret == "" {
		config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return config
}

// scopes has "groups" only if the provider lists it: it is no standard scope, and some refuse what they do not know.
func (p *Provider) scopes(server *oidc.Provider) []string {
	scopes := slices.Clone(p.config.Scopes)
	if len(scopes) == 0 {
		scopes = []string{oidc.ScopeProfile, oidc.ScopeEmail}
		var offered claims
		if server.Claims(&offered) == nil && slices.Contains(texts(offered["scopes_supported"]), "groups") {
			scopes = append(scopes, "groups")
		}
	}
	if !slices.Contains(scopes, oidc.ScopeOpenID) {
		scopes = slices.Insert(scopes, 0, oidc.ScopeOpenID)
	}
	return scopes
}

// explain gives the operator the cause, and the person what they can do.
func explain(ctx context.Context, err error) error {
	slog.WarnContext(ctx, "single sign-on failed", "error", err)
	if _, unreachable := errors.AsType[*url.Error](err); unreachable {
		return fault.New(fault.Unavailable, "The provider cannot be reached just now. Try again later, or sign in with a password if you have one.")
	}
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.ErrorCode == "invalid_grant" {
		return fault.New(fault.Invalid, "The provider no longer accepts this sign-in. Start it again.")
	}
	return fault.New(fault.Unavailable, "The provider's answer cannot be accepted. Try again; if it lasts, an administrator finds the cause in Libretto's log.")
}
