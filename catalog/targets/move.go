package targets

import (
	"context"
	"errors"

	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/target"
)

// mostWitnesses bounds the services that are looked for when credentials are replaced.
const mostWitnesses = 20

// A witness is a service of which a target may have something.
type witness struct {
	scope target.Service
	ran   bool
}

// refuseMove fails if new credentials lead away from a target's services. Those would go on
// running where Libretto no longer looks, and count as removed without being deleted.
// Addresses and users may change, so it goes by whether the services are found.
func (ts *Targets) refuseMove(ctx context.Context, old, replaced *Target) error {
	witnesses, err := store.All(ctx, ts.db, func(row store.Row) (w witness, err error) {
		err = row.Scan(store.JSON(&w.scope), &w.ran)
		return w, err
	}, `SELECT d.scope, s.realised > 0 FROM deployments d JOIN services s ON s.id = d.service_id
		WHERE d.target = $1 AND s.state <> $2 ORDER BY s.realised DESC, s.id LIMIT $3`, old.Name, string(target.Waiting), mostWitnesses)
	if err != nil || len(witnesses) == 0 {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, testTimeout)
	defer cancel()
	found, err := ts.holdsAny(ctx, replaced, witnesses)
	if failure, worded := errors.AsType[*target.Error](err); worded {
		return fault.InField("credentials", "The old credentials are kept, as these cannot look for the target's services. %s", failure.Message)
	} else if found || err != nil {
		return err
	}
	// The old credentials may have expired. A service that has run then counts as being there still.
	if left, err := ts.holdsAny(ctx, old, witnesses); !left && (err == nil || !witnesses[0].ran) {
		return nil
	}
	return fault.InField("credentials",
		"The old credentials are kept, as these find none of the services on %s. For another project or cluster, add another target.", old.Name)
}

func (ts *Targets) holdsAny(ctx context.Context, t *Target, witnesses []witness) (bool, error) {
	driver, err := ts.Driver(t)
	if err != nil {
		return false, err
	}
	for _, w := range witnesses {
		if held, err := driver.Holds(ctx, w.scope); held || err != nil {
			return held, err
		}
	}
	return false, nil
}
