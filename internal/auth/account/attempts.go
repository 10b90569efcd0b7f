package account

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/netip"
	"time"

	"libretto/internal/fault"
	"libretto/internal/store"
)

// Client is where a password comes from.
type Client struct {
	Address string // its IP address
	Mark    string // what an earlier Admission left in the browser
}

// A limit slows the guessing of passwords: it allows a burst of wrong ones, and
// forgets one in each interval. A refused attempt does not count, so no wait
// is longer than the interval. Names count whether or not anyone has them, so
// that a refusal does not tell which exist.
type limit struct {
	name, origin string // "" stands for all
	burst        int
	interval     time.Duration
}

// The origins that are not addresses.
const (
	markedBrowser = "browser"
	ownSession    = "session"
)

// limitFrom returns the limit on one name from one origin.
func limitFrom(name, origin string) limit {
	return limit{name: digest(nameKey(name)), origin: origin, burst: 10, interval: time.Minute}
}

// limits returns what an attempt is held to, with the narrowest limit first.
// Strangers cannot lock a user out: the limit on a name recovers faster than
// one address can use it up, and a browser in which the user has signed in before is counted apart.
func (c Client) limits(name, passwordHash string) []limit {
	if passwordHash != "" && hmac.Equal([]byte(c.Mark), []byte(markOf(passwordHash))) {
		return []limit{limitFrom(name, markedBrowser)}
	}
	narrowest := limitFrom(name, c.network())
	return []limit{
		narrowest,
		{name: narrowest.name, burst: 30, interval: 30 * time.Second},
		{origin: narrowest.origin, burst: 50, interval: 10 * time.Second},
	}
}

// markOf derives a browser's mark from the salted hash, so that it needs no storage and ends with the password.
func markOf(passwordHash string) string {
	mac := hmac.New(sha256.New, []byte(passwordHash))
	mac.Write([]byte(markedBrowser))
	return hex.EncodeToString(mac.Sum(nil))
}

// network takes an IPv6 address by its first half, since one host can have all of the second.
func (c Client) network() string {
	address, err := netip.ParseAddr(c.Address)
	if err != nil {
		return "unknown"
	}
	if address = address.Unmap(); address.Is4() {
		return address.String()
	}
	return netip.PrefixFrom(address, 64).Masked().String()
}

// backlog returns how long it takes until the limit has forgotten all wrong passwords.
func (l limit) backlog(ctx context.Context, q store.Querier, now time.Time) (time.Duration, error) {
	forgotten, err := store.Value[time.Time](ctx, q, `SELECT forgotten_at FROM sign_in_attempts WHERE name = $1 AND origin = $2`, l.name, l.origin)
	if store.IsMissing(err) {
		return 0, nil
	}
	return max(forgotten.Sub(now), 0), err
}

func (a *Accounts) checkLimits(ctx context.Context, limits []limit) error {
	for _, l := range limits {
		backlog, err := l.backlog(ctx, a.db, a.now())
		if err != nil {
			return err
		}
		if backlog > time.Duration(l.burst-1)*l.interval {
			return fault.New(fault.TooOften, "There have been too many wrong passwords. Wait a minute, then try again.")
		}
	}
	return nil
}

// countAttempt also drops what is forgotten, so the table holds only what could be hashed in the last minutes.
func (a *Accounts) countAttempt(ctx context.Context, limits []limit) error {
	return a.db.Write(ctx, func(tx *store.Tx) error {
		now := a.now()
		for _, l := range limits {
			backlog, err := l.backlog(ctx, tx, now)
			if err != nil {
				return err
			}
			err = tx.Exec(ctx, `
				INSERT INTO sign_in_attempts (name, origin, forgotten_at) VALUES ($1, $2, $3)
				ON CONFLICT (name, origin) DO UPDATE SET forgotten_at = $3`, l.name, l.origin, now.Add(backlog+l.interval))
			if err != nil {
				return err
			}
		}
		return dropOldAttempts(ctx, tx, now)
	})
}

func dropOldAttempts(ctx context.Context, tx *store.Tx, now time.Time) error {
	return tx.Exec(ctx, `DELETE FROM sign_in_attempts WHERE forgotten_at < $1`, now)
}

func (l limit) forgive(ctx context.Context, tx *store.Tx) error {
	return tx.Exec(ctx, `DELETE FROM sign_in_attempts WHERE name = $1 AND origin = $2`, l.name, l.origin)
}

func forgiveName(ctx context.Context, tx *store.Tx, name string) error {
	return tx.Exec(ctx, `DELETE FROM sign_in_attempts WHERE name = $1`, digest(nameKey(name)))
}
