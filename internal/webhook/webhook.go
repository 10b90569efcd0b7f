package webhook

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/prose"
	"libretto/internal/secret"
	"libretto/internal/store"
)

const (
	maxName = 64
	maxURL  = 2000
)

// Webhooks is the set of webhooks of one installation. Only admins may see or change it.
type Webhooks struct {
	db     *store.DB
	keeper *secret.Keeper
	client *http.Client
	pace
}

// New returns the webhooks kept in db.
func New(db *store.DB, keeper *secret.Keeper) *Webhooks {
	return &Webhooks{db: db, keeper: keeper, client: newClient(), pace: usualPace()}
}

// Settings are what an admin decides about a webhook.
type Settings struct {
	Name     string `json:"name,omitempty" doc:"By default the host of its URL."`
	URL      string `json:"url"`
	Events   []Type `json:"events" doc:"The types of event that it takes, such as service.failed."`
	Disabled bool   `json:"disabled,omitempty" doc:"While it is set, new events are not kept for it, and earlier ones wait."`
}

// Webhook is an address to which events are posted.
type Webhook struct {
	ID string `json:"id"`
	Settings
	Waiting int  `json:"waiting" doc:"How many deliveries are still to be made."`
	Failing bool `json:"failing" doc:"Whether the newest delivery that has been tried was not accepted."`
}

// Link returns the path of the webhook's page.
func (w Webhook) Link() string { return "/admin/webhooks/" + w.ID }

// Host returns the host of the URL, whose other parts may hold a token and so stay out of lists and logs.
func (s Settings) Host() string {
	address, err := url.Parse(s.URL)
	if err != nil {
		return ""
	}
	return address.Host
}

// check also tidies the settings.
func (s *Settings) check() error {
	var fields fault.Fields
	s.Name, s.URL = strings.TrimSpace(s.Name), strings.TrimSpace(s.URL)
	switch address, err := url.Parse(s.URL); {
	case err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Hostname() == "" || !isLine(s.URL, maxURL):
		fields.Add("url", "Enter an address that begins with https:// or http://, of at most %d characters.", maxURL)
	case address.User != nil:
		fields.Add("url", "Leave the user and password out. The receiver knows Libretto by its signature.")
	}
	if !isLine(s.Name, maxName) {
		fields.Add("name", "A name is one line of at most %d characters.", maxName)
	}
	host := []rune(s.Host())
	s.Name = cmp.Or(s.Name, string(host[:min(len(host), maxName)]))

	s.Events = slices.Compact(slices.Sorted(slices.Values(s.Events)))
	if len(s.Events) == 0 {
		fields.Add("events", "Choose at least one event.")
	}
	for _, event := range s.Events {
		if !slices.ContainsFunc(Choices, func(c Choice) bool { return c.Type == event }) {
			fields.Add("events", "There is no event %.80q.", event)
		}
	}
	return fields.Err()
}

func isLine(text string, most int) bool {
	return prose.IsLine(text) && utf8.RuneCountInString(text) <= most
}

// List returns the webhooks, the oldest first.
func (ws *Webhooks) List(ctx context.Context, actor auth.Actor) ([]Webhook, error) {
	return ws.read(ctx, actor, `TRUE`)
}

// Get returns a webhook.
func (ws *Webhooks) Get(ctx context.Context, actor auth.Actor, id string) (Webhook, error) {
	found, err := ws.read(ctx, actor, `w.id = $1`, id)
	if len(found) == 0 {
		return Webhook{}, cmp.Or(err, errNoWebhook())
	}
	return found[0], nil
}

func errNoWebhook() error { return fault.New(fault.NotFound, "There is no such webhook.") }

func (ws *Webhooks) read(ctx context.Context, actor auth.Actor, where string, args ...any) ([]Webhook, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return nil, err
	}
	all, err := store.All(ctx, ws.db, func(row store.Row) (Webhook, error) {
		var w Webhook
		var status *int
		err := row.Scan(&w.ID, &w.Name, &w.URL, &w.Disabled, &w.Waiting, &status)
		w.Failing = status != nil && !accepted(*status)
		return w, err
	}, `
		SELECT w.id, w.name, w.url, w.disabled,
			(SELECT COUNT(*) FROM webhook_deliveries WHERE webhook_id = w.id AND due_at IS NOT NULL),
			(SELECT status FROM webhook_deliveries WHERE webhook_id = w.id AND attempts > 0 ORDER BY id DESC LIMIT 1)
		FROM webhooks w WHERE `+where+` ORDER BY w.id`, args...)
	for i := range all {
		if all[i].Events, err = store.Column[Type](ctx, ws.db, `SELECT type FROM webhook_events WHERE webhook_id = $1 ORDER BY type`, all[i].ID); err != nil {
			return nil, err
		}
	}
	return all, err
}

// Add adds a webhook, and returns the secret with which its requests are signed. That cannot be read again.
func (ws *Webhooks) Add(ctx context.Context, actor auth.Actor, settings Settings) (Webhook, string, error) {
	if err := cmp.Or(actor.Require(auth.Admin), settings.check()); err != nil {
		return Webhook{}, "", err
	}
	w := Webhook{ID: store.NewID(), Settings: settings}
	shown, sealed := ws.newSecret(w.ID)
	return w, shown, ws.db.Write(ctx, func(tx *store.Tx) error {
		err := tx.Exec(ctx, `INSERT INTO webhooks (id, name, url, disabled, secret, secret_since, leased_until) VALUES ($1, $2, $3, $4, $5, $6, $6)`,
			w.ID, w.Name, w.URL, w.Disabled, sealed, store.Now())
		if err != nil {
			return err
		}
		return w.saveEvents(ctx, tx, actor, "add")
	})
}

// Change replaces a webhook's settings. Deliveries that wait go to the new URL.
func (ws *Webhooks) Change(ctx context.Context, actor auth.Actor, id string, settings Settings) (Webhook, error) {
	if err := cmp.Or(actor.Require(auth.Admin), settings.check()); err != nil {
		return Webhook{}, err
	}
	err := ws.db.Write(ctx, func(tx *store.Tx) error {
		changed, err := tx.Change(ctx, `UPDATE webhooks SET name = $2, url = $3, disabled = $4 WHERE id = $1`, id, settings.Name, settings.URL, settings.Disabled)
		if changed == 0 {
			return cmp.Or(err, errNoWebhook())
		}
		return Webhook{ID: id, Settings: settings}.saveEvents(ctx, tx, actor, "change")
	})
	if err != nil {
		return Webhook{}, err
	}
	return ws.Get(ctx, actor, id)
}

func (w Webhook) saveEvents(ctx context.Context, tx *store.Tx, actor auth.Actor, action string) error {
	if err := tx.Exec(ctx, `DELETE FROM webhook_events WHERE webhook_id = $1`, w.ID); err != nil {
		return err
	}
	for _, event := range w.Events {
		if err := tx.Queue(ctx, `INSERT INTO webhook_events (type, webhook_id) VALUES ($1, $2)`, string(event), w.ID); err != nil {
			return err
		}
	}
	return w.record(ctx, tx, actor, action)
}

func (w Webhook) record(ctx context.Context, tx *store.Tx, actor auth.Actor, action string) error {
	detail := w.Host()
	if w.Disabled {
		detail += "; disabled"
	}
	return audit.Record(ctx, tx, actor, audit.Event{Action: "webhook." + action, Subject: w.Name, Link: w.Link(), Detail: detail})
}

// Remove removes a webhook with all its deliveries.
func (ws *Webhooks) Remove(ctx context.Context, actor auth.Actor, id string) error {
	return ws.alter(ctx, actor, id, "remove", `DELETE FROM webhooks WHERE id = $1`)
}

// ReplaceSecret returns a new secret. For a day the one before it signs too, so that a receiver can change over.
func (ws *Webhooks) ReplaceSecret(ctx context.Context, actor auth.Actor, id string) (string, error) {
	shown, sealed := ws.newSecret(id)
	return shown, ws.alter(ctx, actor, id, "secret",
		`UPDATE webhooks SET old_secret = secret, secret = $2, secret_since = $3 WHERE id = $1`, sealed, store.Now())
}

// alter runs a statement, whose first argument is the webhook's id, and records it.
func (ws *Webhooks) alter(ctx context.Context, actor auth.Actor, id, action, statement string, more ...any) error {
	w, err := ws.Get(ctx, actor, id)
	if err != nil {
		return err
	}
	return ws.db.Write(ctx, func(tx *store.Tx) error {
		if changed, err := tx.Change(ctx, statement, append([]any{id}, more...)...); changed == 0 {
			return cmp.Or(err, errNoWebhook())
		}
		return w.record(ctx, tx, actor, action)
	})
}

func (ws *Webhooks) newSecret(id string) (shown string, sealed []byte) {
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key), ws.keeper.Seal(key, id)
}
