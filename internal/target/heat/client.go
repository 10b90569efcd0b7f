package heat

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"

	"libretto/internal/target"
)

type driver struct {
	auth     gophercloud.AuthOptions
	endpoint gophercloud.EndpointOpts
	http     http.Client
	offer    Offer // the admin's own

	mutex sync.Mutex
	heat  *gophercloud.ServiceClient // once signed in; it renews its token by itself
}

func (d *driver) connect(ctx context.Context) (*gophercloud.ServiceClient, error) {
	d.mutex.Lock()
	heat := d.heat
	d.mutex.Unlock()
	if heat != nil {
		return heat, nil
	}
	provider, err := openstack.NewClient(d.auth.IdentityEndpoint)
	if err != nil {
		return nil, target.Refused("auth_url is not the address of Keystone: %v", err)
	}
	provider.HTTPClient = d.http
	provider.UserAgent.Prepend("libretto")
	options := d.auth
	if err := openstack.AuthenticateV3(ctx, provider, &options, gophercloud.EndpointOpts{}); err != nil {
		return nil, explain("Keystone", err)
	}
	heat, err = openstack.NewOrchestrationV1(provider, d.endpoint)
	if _, absent := errors.AsType[*gophercloud.ErrEndpointNotFound](err); absent {
		return nil, target.Refused("This cloud has no Heat (the orchestration service) in that region, at that interface.")
	}
	if err != nil {
		return nil, explain("Heat", err)
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.heat = heat
	return heat, nil
}

// explain puts the failure of a request into words, and says whether to retry.
func explain(service string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if own, ok := errors.AsType[*target.Error](err); ok {
		return own
	}
	if invalid, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return target.Refused("The certificate of %s cannot be verified: %v. If a private authority signed it, give that authority's certificate as cacert.", service, invalid.Err)
	}
	if again, ok := errors.AsType[*gophercloud.ErrUnableToReauthenticate](err); ok {
		return explain("Keystone", again.ErrReauth)
	}
	if after, ok := errors.AsType[*gophercloud.ErrErrorAfterReauthentication](err); ok {
		return explain(service, after.ErrOriginal)
	}
	answer, answered := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	if !answered {
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err
		}
		return target.Unavailable("%s cannot be reached: %v.", service, err)
	}
	if service == "Keystone" {
		answer.Body = nil // it may quote the request, password and all
	}
	switch status := answer.Actual; {
	case status == http.StatusUnauthorized:
		return target.Refused("%s does not accept the credentials. Check the user, the password, the project and their domains.", service)
	case status == http.StatusConflict, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout, status >= 500:
		return target.Unavailable("%s cannot do this now: %s", service, reasonIn(answer))
	}
	return target.Refused("%s refused: %s", service, reasonIn(answer))
}

func reasonIn(answer gophercloud.ErrUnexpectedResponseCode) string {
	var body struct{ Error struct{ Message string } }
	if json.Unmarshal(answer.Body, &body) != nil || strings.TrimSpace(body.Error.Message) == "" {
		return http.StatusText(answer.Actual) + "."
	}
	return body.Error.Message
}

func isNotFound(err error) bool { return gophercloud.ResponseCodeIs(err, http.StatusNotFound) }

// get decodes an answer with its integers exact.
func get(ctx context.Context, client *gophercloud.ServiceClient, address string, into any) error {
	response, err := client.Get(ctx, address, nil, &gophercloud.RequestOpts{KeepResponseBody: true, OkCodes: []int{http.StatusOK}})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(response.Body)
	decoder.UseNumber()
	return decoder.Decode(into)
}
