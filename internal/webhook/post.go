package webhook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"libretto/internal/store"
)

const (
	oldSecretLifetime = 24 * time.Hour
	maxRetryAfter     = 6 * time.Hour
	// maxAnswer is how much of an answer is read, so that its connection can be used again. None of it is kept.
	maxAnswer = 64 << 10
)

func newClient() *http.Client {
	dialer := net.Dialer{Control: refuseLinkLocal}
	return &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, ForceAttemptHTTP2: true,
			MaxIdleConnsPerHost: maxAtOnce, IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: maxAnswer,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// refuseLinkLocal keeps requests from where clouds have their metadata services. It sees an address after its name is resolved.
func refuseLinkLocal(_, address string, _ syscall.RawConn) error {
	if to, err := netip.ParseAddrPort(address); err != nil || to.Addr().IsLinkLocalUnicast() {
		return errors.New("nothing is sent to a link-local address")
	}
	return nil
}

// A receiver is a webhook as a request needs it.
type receiver struct {
	Webhook
	keys [][]byte // none, if the installation's key was lost
}

func (ws *Webhooks) receiver(ctx context.Context, id string) (receiver, error) {
	r, sealed := receiver{Webhook: Webhook{ID: id}}, make([][]byte, 2)
	var since time.Time
	err := ws.db.QueryRow(ctx, `SELECT name, url, secret, old_secret, secret_since FROM webhooks WHERE id = $1`, id).
		Scan(&r.Name, &r.URL, &sealed[0], &sealed[1], &since)
	if store.IsMissing(err) {
		return r, errNoWebhook()
	}
	if sealed[1] == nil || time.Since(since) > oldSecretLifetime {
		sealed = sealed[:1]
	}
	for _, one := range sealed {
		if key, err := ws.keeper.Open(one, id); err == nil {
			r.keys = append(r.keys, key)
		}
	}
	return r, err
}

// An attempt is one request, and what came of it.
type attempt struct {
	of         Delivery
	at         time.Time
	status     int
	outcome    string
	retryAfter time.Duration
}

func accepted(status int) bool { return status/100 == 2 }

func (ws *Webhooks) post(ctx context.Context, to receiver, d Delivery) attempt {
	ctx, cancel := context.WithTimeout(ctx, ws.timeout)
	defer cancel()
	a := attempt{of: d, at: store.Now()}
	request, err := to.request(ctx, d, a.at)
	if err != nil {
		a.outcome = "Not sent: " + err.Error()
		return a
	}
	response, err := ws.client.Do(request)
	if err != nil {
		a.outcome = ws.describe(err)
		return a
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswer)

	a.status, a.outcome = response.StatusCode, strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode)))
	if a.status/100 == 3 {
		a.outcome += ". Redirects are not followed."
	}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
		a.retryAfter = min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	return a
}

func (r receiver) request(ctx context.Context, d Delivery, at time.Time) (*http.Request, error) {
	if len(r.keys) == 0 {
		return nil, errors.New("the secret cannot be decrypted; replace it")
	}
	signatures := make([]string, len(r.keys))
	for i, key := range r.keys {
		signer, err := standardwebhooks.NewWebhookRaw(key)
		if err != nil {
			return nil, err
		}
		if signatures[i], err = signer.Sign(d.ID, at, []byte(d.Payload)); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL, strings.NewReader(d.Payload))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Libretto")
	request.Header.Set(standardwebhooks.HeaderWebhookID, d.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(at.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return request, nil
}

// describe leaves out the URL, which may hold a token.
func (ws *Webhooks) describe(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("No answer within %v", ws.timeout)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return fmt.Sprintf("No answer: %.200s", err)
}
