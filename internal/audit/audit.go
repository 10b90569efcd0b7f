// Package audit keeps the log of who did what.
package audit

import (
	"context"
	"strings"
	"time"

	"libretto/internal/auth"
	"libretto/internal/store"
)

// Event is something that was done. It never holds a secret.
type Event struct {
	Action  string `json:"action" doc:"The kind of thing and what was done to it, such as version.approve."`
	Subject string `json:"subject" doc:"What it was done to."`
	Link    string `json:"link,omitempty" doc:"The path of the subject's page."`
	Detail  string `json:"detail,omitempty"`
}

// Entry is an event in the log.
type Entry struct {
	ID    string    `json:"id"`
	At    time.Time `json:"at"`
	Actor string    `json:"actor"`
	Event
}

// Record adds an event to the log, as part of the transaction that makes it happen.
func Record(ctx context.Context, tx *store.Tx, actor auth.Actor, e Event) error {
	return tx.Queue(ctx, `
		INSERT INTO audit_log (id, created_at, actor_id, actor_name, action, subject, link, detail)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		store.NewID(), store.Now(), actor.ID, actor.Name, e.Action, e.Subject, e.Link, e.Detail)
}

// PageSize is the number of entries that List returns at most.
const PageSize = 50

// Filter narrows the log.
type Filter struct {
	Text   string // words that each occur somewhere in the entry
	Before string // the id of the last entry of the previous page
}

// List returns a page of the log, newest first, and the Before of the next page if there is one.
func List(ctx context.Context, q store.Querier, actor auth.Actor, f Filter) (entries []Entry, next string, err error) {
	if err := actor.Require(auth.Admin); err != nil {
		return nil, "", err
	}
	var args store.Args
	var where strings.Builder
	if f.Before != "" {
		where.WriteString(` AND id < ` + args.Add(f.Before))
	}
	for word := range strings.FieldsSeq(f.Text) {
		where.WriteString(` AND ` + args.Contains(`actor_name || ' ' || action || ' ' || subject || ' ' || detail`, word))
	}
	query := `SELECT id, created_at, actor_name, action, subject, link, detail FROM audit_log WHERE TRUE` +
		where.String() + ` ORDER BY id DESC LIMIT ` + args.Add(PageSize+1)
	entries, err = store.All(ctx, q, func(row store.Row) (Entry, error) {
		var e Entry
		err := row.Scan(&e.ID, &e.At, &e.Actor, &e.Action, &e.Subject, &e.Link, &e.Detail)
		return e, err
	}, query, args...)
	entries, next = store.Page(entries, PageSize, func(e Entry) string { return e.ID })
	return entries, next, err
}
