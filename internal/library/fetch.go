package library

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/tosca"
)

const (
	fetchTimeout = 10 * time.Second
	maxRedirects = 5
	// retryAfter spares a host from being asked again at every keystroke.
	retryAfter = time.Minute
)

// fetchError says why an allowed host did not supply a file. It is shown as a problem of the template.
type fetchError struct{ reason error }

func (e *fetchError) Error() string { return "it could not be fetched: " + e.reason.Error() }

type failure struct {
	err *fetchError
	at  time.Time
}

// fetch gets a file from an allowed host and keeps it as an entry, so that it is asked for only once.
func (l *Library) fetch(ctx context.Context, address string) (Pin, error) {
	hosts, err := l.hosts(ctx)
	if err != nil {
		return Pin{}, err
	}
	target, err := url.Parse(address)
	if err != nil || !allowed(hosts, target) {
		return Pin{}, tosca.ErrNotFound
	}
	if last, ok := l.failures.Get(address); ok && time.Since(last.at) < retryAfter {
		return Pin{}, last.err
	}
	source, err := download(ctx, target, hosts)
	bundle := tosca.Single(path.Base(target.Path), source)
	if err == nil {
		if problem, unreadable := notTOSCA(tosca.Check(bundle, tosca.Options{})); unreadable {
			err = fmt.Errorf("what the host sent is not a TOSCA file (%s)", problem.Code)
		}
	}
	if ctx.Err() != nil {
		return Pin{}, ctx.Err()
	} else if err != nil {
		failed := failure{err: &fetchError{err}, at: time.Now()}
		l.failures.Add(address, failed)
		return Pin{}, failed.err
	}
	entry, err := l.put(ctx, auth.System(), Entry{Name: address, Fetched: true}, bundle, map[string]string{address: bundle.Entry}, false)
	if fault.Is(err, fault.Conflict) {
		return l.lookUp(ctx, tosca.Ref{URL: address}) // someone else was quicker
	}
	return Pin{Import: address, Entry: entry.Name, Digest: entry.Digest, Path: entry.Path}, err
}

// allowed compares the port too: a host that is allowed without one is reached only at its scheme's usual port.
func allowed(hosts []string, target *url.URL) bool {
	isWeb := target.Scheme == "https" || target.Scheme == "http"
	return isWeb && target.User == nil && slices.Contains(hosts, strings.ToLower(target.Host))
}

func download(ctx context.Context, target *url.URL, hosts []string) ([]byte, error) {
	client := http.Client{
		Timeout: fetchTimeout,
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if !allowed(hosts, next.URL) {
				return fmt.Errorf("it redirects to %s, which is not an allowed host", next.URL.Host)
			}
			if len(via) > maxRedirects {
				return fmt.Errorf("it redirects more than %d times", maxRedirects)
			}
			return nil
		},
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // without the URL, which the problem names already
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the host answered %s", response.Status)
	}
	source, err := io.ReadAll(io.LimitReader(response.Body, tosca.MaxFileSize+1))
	if len(source) > tosca.MaxFileSize {
		return nil, fmt.Errorf("it is over the limit of %d MiB", tosca.MaxFileSize>>20)
	}
	return source, err
}

func (l *Library) hosts(ctx context.Context) ([]string, error) {
	return store.Column[string](ctx, l.db, `SELECT host FROM library_hosts ORDER BY host`)
}

// Hosts lists the hosts from which imports are fetched.
func (l *Library) Hosts(ctx context.Context, actor auth.Actor) ([]string, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return nil, err
	}
	return l.hosts(ctx)
}

// AllowHost lets imports be fetched from a host, given with its port if URLs name one.
func (l *Library) AllowHost(ctx context.Context, actor auth.Actor, host string) error {
	if err := actor.Require(auth.Admin); err != nil {
		return err
	}
	const longest = 253 + len(":65535")
	host = strings.ToLower(strings.TrimSpace(host))
	if parsed, err := url.Parse("//" + host); err != nil || host == "" || len(host) > longest || parsed.Host != host || strings.Contains(host, "*") {
		return fault.InField("host", "Give one host's name alone, such as example.org or example.org:8443.")
	}
	return l.write(ctx, func(tx *store.Tx) error {
		if n, err := tx.Change(ctx, `INSERT INTO library_hosts (host) VALUES ($1) ON CONFLICT DO NOTHING`, host); n == 0 {
			return err
		}
		tx.AfterCommit(l.failures.Purge)
		return audit.Record(ctx, tx, actor, audit.Event{Action: "host.allow", Subject: host, Link: "/admin/hosts"})
	})
}

// ForbidHost stops fetching from a host. What has been fetched stays in the library.
func (l *Library) ForbidHost(ctx context.Context, actor auth.Actor, host string) error {
	if err := actor.Require(auth.Admin); err != nil {
		return err
	}
	return l.write(ctx, func(tx *store.Tx) error {
		if n, err := tx.Change(ctx, `DELETE FROM library_hosts WHERE host = $1`, host); n == 0 {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: "host.forbid", Subject: host, Link: "/admin/hosts"})
	})
}
