package webhook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"libretto/internal/auth"
	"libretto/internal/auth/authtest"
	"libretto/internal/fault"
	"libretto/internal/secret"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

var admin = auth.System()

// An office is an installation whose waits are short, and whose time limits no slow machine reaches.
type office struct {
	*Webhooks
	t *testing.T
}

func newOffice(t *testing.T) office {
	t.Parallel()
	keeper, err := secret.New([]byte("key"))
	if err != nil {
		t.Fatal(err)
	}
	o := office{New(storetest.Open(t), keeper), t}
	o.pace = pace{poll: 5 * time.Millisecond, timeout: time.Hour, round: time.Hour, lease: time.Hour, retries: []time.Duration{0, 0}}
	return o
}

func (o office) ok(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

// run starts a sender that shares only the database with others.
func (o office) run() (stop func()) {
	ctx, cancel := context.WithCancel(o.t.Context())
	replica := New(o.db, o.keeper)
	replica.pace = o.pace
	var running sync.WaitGroup
	running.Go(func() { replica.Run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	o.t.Cleanup(stop)
	return stop
}

func (o office) exec(statement string, args ...any) {
	o.t.Helper()
	o.ok(o.db.Write(o.t.Context(), func(tx *store.Tx) error { return tx.Exec(o.t.Context(), statement, args...) }))
}

func (o office) emit(event Type, subject string, data ...any) {
	o.t.Helper()
	o.ok(o.db.Write(o.t.Context(), func(tx *store.Tx) (err error) {
		for _, one := range data {
			err = errors.Join(err, Emit(o.t.Context(), tx, Event{event, subject, one}))
		}
		return err
	}))
}

// await waits until a webhook's newest deliveries are as described.
func (o office) await(h *hook, want string) []Delivery {
	o.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		page, _, err := o.Deliveries(o.t.Context(), admin, h.ID, Filter{})
		o.ok(err)
		var words []string
		for _, d := range page {
			words = append(words, strings.TrimSpace(fmt.Sprint(d.State, " ", d.Attempts, " ", d.Outcome)))
		}
		if got := strings.Join(words, "; "); got == want {
			return page
		} else if time.Now().After(deadline) {
			o.t.Fatalf("the deliveries are %q, want %q", got, want)
		}
	}
}

type received struct {
	header http.Header
	body   string
}

func (r received) signedWith(secret string) bool {
	verifier, err := standardwebhooks.NewWebhook(secret)
	return err == nil && verifier.Verify([]byte(r.body), r.header) == nil
}

// A hook is a webhook for service.failed, with its receiver.
type hook struct {
	Webhook
	secret   string
	requests chan received
}

func (o office) hook(answer http.HandlerFunc) *hook {
	o.t.Helper()
	h := &hook{requests: make(chan received, 1000)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		h.requests <- received{r.Header, string(body)}
		answer(w, r)
	}))
	o.t.Cleanup(server.Close)
	var err error
	h.Webhook, h.secret, err = o.Add(o.t.Context(), admin, Settings{URL: server.URL + "/token-in-path", Events: []Type{ServiceFailed}})
	o.ok(err)
	return h
}

// answering gives the statuses in turn, and the last one from then on.
func answering(statuses ...int) http.HandlerFunc {
	var calls atomic.Int32
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(statuses[min(int(calls.Add(1)), len(statuses))-1])
	}
}

func hanging(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func TestOnlyWhatIsCommittedAndChosenIsSent(t *testing.T) {
	o := newOffice(t)
	h := o.hook(answering(204))
	_ = o.db.Write(t.Context(), func(tx *store.Tx) error {
		return errors.Join(Emit(t.Context(), tx, Event{ServiceFailed, "a", "undone"}), tx.Exec(t.Context(), `SELECT 1`), errors.New("refused"))
	})
	o.emit(ServiceOrdered, "a", "not chosen")
	o.emit(ServiceFailed, "a", "Åsa's")
	o.run()
	d, request := o.await(h, "delivered 1 204 No Content")[0], <-h.requests
	want := fmt.Sprintf(`{"type":"service.failed","timestamp":%q,"data":"Åsa's"}`, d.CreatedAt.UTC().Format(time.RFC3339Nano))
	if request.body != want || !request.signedWith(h.secret) || request.header.Get("webhook-id") != d.ID {
		t.Errorf("the receiver got %+v, want %s", request, want)
	}
}

func TestRetries(t *testing.T) {
	o := newOffice(t)
	shaky, moved, gone := o.hook(answering(500, 429, 200)), o.hook(answering(307, 307, 307, 200)), o.hook(answering(410))
	busy := o.hook(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	o.emit(ServiceFailed, "a", 1)
	o.run()
	d := o.await(shaky, "delivered 3 200 OK")[0]
	for range 3 {
		if request := <-shaky.requests; request.header.Get("webhook-id") != d.ID || !request.signedWith(shaky.secret) {
			t.Errorf("an attempt was %+v", request)
		}
	}
	if d := o.await(busy, "waiting 1 503 Service Unavailable")[0]; d.DueAt.Sub(*d.AttemptedAt) < time.Hour {
		t.Errorf("asked to wait for an hour, it is due at %v", d.DueAt)
	}
	d = o.await(moved, "failed 3 307 Temporary Redirect. Redirects are not followed.")[0]
	if w, _ := o.Get(t.Context(), admin, moved.ID); !w.Failing || len(moved.requests) != 3 {
		t.Errorf("after %d requests it is %+v", len(moved.requests), w)
	}
	if again, err := o.Redeliver(t.Context(), admin, moved.ID, d.ID); err != nil || again.State != Delivered || again.Attempts != 4 {
		t.Errorf("redelivered, it is %+v (%v)", again, err)
	}

	o.await(gone, "waiting 1 410 Gone")
	o.emit(ServiceFailed, "a", 2)
	o.await(shaky, "delivered 1 200 OK; delivered 3 200 OK")
	o.await(gone, "waiting 1 410 Gone")
	gone.URL = shaky.URL
	_, err := o.Change(t.Context(), admin, gone.ID, gone.Settings)
	o.ok(err)
	o.await(gone, "delivered 2 200 OK")
}

func TestASlowReceiverHoldsUpNoOtherAndLosesNothing(t *testing.T) {
	o := newOffice(t)
	slow, quick := o.hook(hanging), o.hook(answering(200))
	stop := o.run()
	o.emit(ServiceFailed, "a", 1)
	<-slow.requests
	o.emit(ServiceFailed, "b", 2)
	o.await(quick, "delivered 1 200 OK; delivered 1 200 OK")
	stop()
	o.await(slow, "waiting 0; waiting 0")

	o.timeout = 10 * time.Millisecond
	o.run()
	o.await(slow, "failed 3 No answer within 10ms; failed 3 No answer within 10ms")
}

func TestReplicasSendEachEventOnceAndInOrder(t *testing.T) {
	const subjects, each = 20, 15
	o := newOffice(t)
	h := o.hook(answering(200))
	stops := []func(){o.run(), o.run(), o.run()}
	for subject := range subjects {
		var data []any
		for n := range each {
			data = append(data, subject*100+n)
		}
		o.emit(ServiceFailed, strconv.Itoa(subject), data...)
	}
	next := make([]int, subjects)
	for range subjects * each {
		_, data, _ := strings.Cut((<-h.requests).body, `"data":`)
		n, _ := strconv.Atoi(strings.TrimSuffix(data, "}"))
		if next[n/100] != n%100 {
			t.Fatalf("%d came in the place of %d", n, next[n/100])
		}
		next[n/100]++
	}
	o.await(h, strings.Join(slices.Repeat([]string{"delivered 1 200 OK"}, pageSize), "; "))
	for _, stop := range stops {
		stop()
	}
	if len(h.requests) > 0 {
		t.Errorf("%d were sent twice", len(h.requests))
	}
}

func TestALeaseOfADeadProcessRunsOut(t *testing.T) {
	o := newOffice(t)
	held, free := o.hook(answering(200)), o.hook(answering(200))
	o.emit(ServiceFailed, "a", 1)
	_, err := o.take(t.Context(), held.ID)
	o.ok(err)
	o.run()
	o.await(free, "delivered 1 200 OK")
	o.await(held, "waiting 0")
	o.exec(`UPDATE webhooks SET leased_until = $1`, store.Now())
	o.await(held, "delivered 1 200 OK")
}

func TestSecrets(t *testing.T) {
	o := newOffice(t)
	h := o.hook(answering(200))
	fresh, err := o.ReplaceSecret(t.Context(), admin, h.ID)
	o.ok(err)
	for _, oldWorks := range []bool{true, false} {
		_, err := o.Test(t.Context(), admin, h.ID)
		o.ok(err)
		if request := <-h.requests; !request.signedWith(fresh) || request.signedWith(h.secret) != oldWorks {
			t.Errorf("the signatures are %q", request.header.Get("webhook-signature"))
		}
		o.exec(`UPDATE webhooks SET secret_since = $1`, store.Now().Add(-25*time.Hour))
	}
	o.keeper, _ = secret.New([]byte("another key"))
	if d, err := o.Test(t.Context(), admin, h.ID); err != nil || !strings.Contains(d.Outcome, "replace it") || len(h.requests) > 0 {
		t.Errorf("without the installation's key: %+v (%v)", d, err)
	}
}

func TestAFailureDoesNotQuoteTheURL(t *testing.T) {
	o := newOffice(t)
	h := o.hook(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	if d, err := o.Test(t.Context(), admin, h.ID); err != nil || d.State != Failed || !strings.HasPrefix(d.Outcome, "No answer: ") || strings.Contains(d.Outcome, "token") {
		t.Errorf("a dropped connection gave %+v (%v)", d, err)
	}
}

func TestWhatIsRefused(t *testing.T) {
	o := newOffice(t)
	events := []Type{ServiceFailed}
	for _, c := range []struct {
		field string
		bad   Settings
	}{
		{"url", Settings{URL: "hooks.invalid", Events: events}},
		{"url", Settings{URL: "ftp://hooks.invalid", Events: events}},
		{"url", Settings{URL: "https://me:secret@hooks.invalid", Events: events}},
		{"url", Settings{URL: "https://hooks.invalid/" + strings.Repeat("a", maxURL), Events: events}},
		{"name", Settings{Name: "a\x00b", URL: "https://hooks.invalid", Events: events}},
		{"events", Settings{URL: "https://hooks.invalid"}},
		{"events", Settings{URL: "https://hooks.invalid", Events: []Type{testEvent}}},
	} {
		if _, _, err := o.Add(t.Context(), admin, c.bad); fault.FieldsOf(err).Get(c.field) == "" {
			t.Errorf("%+v gave %v", c.bad, err)
		}
	}
	reviewer := authtest.User(t, o.db, "rita", auth.Reviewer)
	if _, _, err := o.Add(t.Context(), reviewer, Settings{URL: "https://hooks.invalid", Events: events}); !fault.Is(err, fault.Forbidden) {
		t.Errorf("a reviewer got %v", err)
	}
	for address, refused := range map[string]bool{"[fe80::1]:80": true, "192.0.2.1:443": false} {
		if err := refuseLinkLocal("tcp", address, nil); (err != nil) != refused {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestOldDeliveriesAreSwept(t *testing.T) {
	o := newOffice(t)
	h := o.hook(answering(200))
	o.emit(ServiceFailed, "old", make([]any, sweepSize+1)...)
	o.exec(`UPDATE webhook_deliveries SET created_at = $1`, store.Now().AddDate(0, 0, -KeptDays-1))
	o.emit(ServiceFailed, "new", 1)
	o.ok(o.Sweep(t.Context()))
	o.await(h, "waiting 0")
	o.ok(o.Remove(t.Context(), admin, h.ID))
	if left, err := store.Value[int](t.Context(), o.db, `SELECT COUNT(*) FROM webhook_deliveries`); left != 0 || err != nil {
		t.Errorf("%d deliveries outlive their webhook (%v)", left, err)
	}
}
