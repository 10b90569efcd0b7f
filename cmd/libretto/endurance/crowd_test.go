package endurance

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
)

const types = `tosca_definitions_version: tosca_2_0
capability_types:
  Seats: {properties: {seats: {type: integer}}}
relationship_types:
  Uses: {}
node_types:
  Pool: {capabilities: {access: Seats}}
  Part: {properties: {note: {type: string, required: false}}}
  App: {requirements: [pool: {capability: Seats, node: Pool, relationship: Uses, count_range: [1, 1]}]}
service_template:
`

const poolTemplate = types + `  inputs: {seats: {type: integer}}
  node_templates:
    pool: {type: Pool, capabilities: {access: {properties: {seats: {$get_input: seats}}}}}
`

const appTemplate = types + `  node_templates:
    part: {type: Part}
    app: {type: App, requirements: [pool: {allocation: {seats: 1}}]}
`

// A mix says who is in a crowd.
type mix struct {
	drafts, editorsEach, publishers, buyers int
	// seats is the capacity for which the buyers compete. Each holds up to heldAtMost.
	seats int
	// pause is the mean time between two actions of one client.
	pause time.Duration
}

// A crowd uses an installation as careful clients do: each sends a request again until
// it has an answer, to any replica, and remembers what was acknowledged.
type crowd struct {
	mix
	t        *testing.T
	urls     []string
	client   *http.Client
	designer *portaltest.User
	admin    *portaltest.User

	leaving  atomic.Bool
	busy     sync.WaitGroup
	editors  []*editor
	buyers   []*buyer
	versions sync.Map // the slugs of the items that were approved

	edits, publishes, orders, refusals atomic.Int64
	// troubles has the words of each 503 and of each socket's farewell.
	troubles sync.Map
}

func newCrowd(t *testing.T, m mix, replicas ...*portaltest.Portal) *crowd {
	t.Helper()
	c := &crowd{mix: m, t: t, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}, Timeout: portaltest.LongestWait}}
	for _, replica := range replicas {
		c.urls = append(c.urls, replica.URL)
	}
	c.designer, c.admin = replicas[0].AddUser("dana", auth.Designer), replicas[0].AddUser("ada", auth.Admin)
	c.publish(t.Context(), "pool", poolTemplate)
	c.admin.Create("/api/v1/services", object{"item": "pool", "name": "Pool", "inputs": object{"seats": m.seats}})
	c.publish(t.Context(), "app", appTemplate)
	for d := range m.drafts {
		draft := c.designer.Create("/api/v1/drafts", draftTemplate(m.editorsEach))
		for e := range m.editorsEach {
			c.editors = append(c.editors, &editor{crowd: c, draft: draft, seat: e, client: fmt.Sprint("editor-", d, "-", e)})
		}
	}
	for b := range m.buyers {
		c.buyers = append(c.buyers, &buyer{crowd: c, name: fmt.Sprint("buyer ", b)})
	}
	return c
}

// start sets every client going, until finish.
func (c *crowd) start() {
	ctx, cancel := context.WithCancel(c.t.Context())
	c.t.Cleanup(func() {
		cancel()
		c.busy.Wait()
		for _, e := range c.editors {
			e.hangUp()
		}
	})
	repeat := func(act func(ctx context.Context, turn int)) {
		c.busy.Go(func() {
			for turn := 0; !c.leaving.Load() && ctx.Err() == nil && !c.t.Failed(); turn++ {
				time.Sleep(rand.N(2*c.pause + 1))
				act(ctx, turn)
			}
		})
	}
	for _, e := range c.editors {
		repeat(e.act)
	}
	for _, b := range c.buyers {
		repeat(b.act)
	}
	for p := range c.publishers {
		repeat(func(ctx context.Context, turn int) {
			c.publish(ctx, fmt.Sprint("item-", p, "-", turn), fmt.Sprint(types, "  node_templates: {part_", turn, ": {type: Part}}\n"))
		})
	}
}

// finish lets each client see its last request through.
func (c *crowd) finish() {
	c.t.Helper()
	c.leaving.Store(true)
	var gone atomic.Bool
	go func() {
		c.busy.Wait()
		gone.Store(true)
	}()
	portaltest.Eventually(c.t, "every client has its answer", gone.Load)
}

// awaitProgress returns once something of each kind has been acknowledged anew.
func (c *crowd) awaitProgress() {
	c.t.Helper()
	edits, publishes, orders := c.edits.Load(), c.publishes.Load(), c.orders.Load()
	portaltest.Eventually(c.t, "edits, publishes and orders go on", func() bool {
		return c.edits.Load() > edits && c.orders.Load() > orders && (c.publishers == 0 || c.publishes.Load() > publishes)
	})
}

func (c *crowd) anyURL() string { return c.urls[rand.N(len(c.urls))] }

const retryAfter = 5 * time.Millisecond

// An answer is the first that says what became of a request.
type answer struct {
	status int
	// repeated is set if an earlier attempt may have been carried out.
	repeated   bool
	ID, Detail string
}

// send returns no status if the test has ended.
func (c *crowd) send(ctx context.Context, as *portaltest.User, method, path, key string, body any) answer {
	text, isText := body.(string)
	data := []byte(text)
	if !isText {
		data, _ = json.Marshal(body)
	}
	for attempt := 0; ctx.Err() == nil; attempt++ {
		request, _ := http.NewRequestWithContext(ctx, method, c.anyURL()+"/api/v1"+path, bytes.NewReader(data))
		request.Header = http.Header{"Authorization": {"Bearer " + as.Token}, "Content-Type": {"application/json"}, "Idempotency-Key": {key}}
		if response, err := c.client.Do(request); err == nil {
			text, err := io.ReadAll(response.Body)
			_ = response.Body.Close()
			a := answer{status: response.StatusCode, repeated: attempt > 0}
			_ = json.Unmarshal(text, &a)
			if a.status == http.StatusServiceUnavailable {
				c.troubles.Store(a.Detail, true)
			} else if err == nil {
				return a
			}
		}
		time.Sleep(retryAfter)
	}
	return answer{}
}

// expect takes a conflict for success where the request may have met its own earlier attempt.
func (c *crowd) expect(what string, a answer) bool {
	ok := a.status/100 == 2 || a.repeated && a.status == http.StatusConflict
	if !ok && a.status != 0 {
		c.t.Errorf("%s: %d %s", what, a.status, a.Detail)
	}
	return ok
}

func (c *crowd) publish(ctx context.Context, item, template string) {
	draft := c.send(ctx, c.designer, http.MethodPost, "/drafts", "", template)
	if !c.expect("uploading "+item, draft) {
		return
	}
	submitted := c.send(ctx, c.designer, http.MethodPost, "/drafts/"+draft.ID+"/submit", "", object{"item": item, "version": "1.0.0"})
	// The number is taken, if this very submission was stored. The approval shows whether it was.
	if taken := submitted.repeated && submitted.status == http.StatusUnprocessableEntity; !taken && !c.expect("submitting "+item, submitted) {
		return
	}
	if c.expect("approving "+item, c.send(ctx, c.admin, http.MethodPost, "/items/"+item+"/versions/1.0.0/approve", "", object{})) {
		c.versions.Store(item, template)
		c.publishes.Add(1)
	}
}

const heldAtMost = 3

// A buyer orders seats, and gives them back when it has enough or is refused.
type buyer struct {
	*crowd
	name          string
	held, removed []string
}

func (b *buyer) act(ctx context.Context, turn int) {
	key := fmt.Sprint(b.name, " ", turn)
	if len(b.held) < heldAtMost {
		a := b.send(ctx, b.admin, http.MethodPost, "/services", key, object{"item": "app", "name": key})
		if a.status == http.StatusUnprocessableEntity || a.status == http.StatusConflict {
			b.refusals.Add(1)
		} else if b.expect("ordering "+key, a) {
			b.held = append(b.held, a.ID)
			b.orders.Add(1)
			return
		}
	}
	if len(b.held) > 0 && b.expect("removing "+b.held[0], b.send(ctx, b.admin, http.MethodDelete, "/services/"+b.held[0], key+" back", "")) {
		b.held, b.removed = b.held[1:], append(b.removed, b.held[0])
	}
}
