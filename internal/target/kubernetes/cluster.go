package kubernetes

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"libretto/internal/target"
	"libretto/internal/target/kubernetes/profile"
)

// manager is the name under which the API server records what Libretto applies.
const manager = "libretto"

// A Cluster is the driver for one Kubernetes cluster.
type Cluster struct {
	host    string
	raw     rest.Interface
	objects dynamic.Interface
}

// Connect checks the form of a kubeconfig. It sends no request yet.
func Connect(kubeconfig []byte) (*Cluster, error) {
	config, err := RESTConfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, invalid("The kubeconfig's certificates or key cannot be read: %v.", err)
	}
	// The transport adds the token to every request, so it would follow a redirect to any host.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	raw, err := rest.UnversionedRESTClientForConfigAndClient(dynamic.ConfigFor(config), client)
	if err != nil {
		return nil, invalid("The kubeconfig cannot be used: %v.", err)
	}
	return &Cluster{host: config.Host, raw: raw, objects: dynamic.New(raw)}, nil
}

// get reads JSON from a path of the API server.
func (c *Cluster) get(ctx context.Context, path string, into any) error {
	data, err := c.raw.Get().AbsPath(path).DoRaw(ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// API reads the cluster's description of its kinds. It also names the groups that did not answer,
// as one that an extension serves may be down.
func (c *Cluster) API(ctx context.Context) (api *profile.API, missing []string, err error) {
	var index struct{ Paths map[string]any }
	if err := c.get(ctx, "/openapi/v3", &index); err != nil {
		return nil, nil, failure(err, "")
	}
	api = &profile.API{}
	for _, path := range slices.Sorted(maps.Keys(index.Paths)) {
		if path != "api/v1" && (!strings.HasPrefix(path, "apis/") || strings.Count(path, "/") != 2) {
			continue
		}
		data, err := c.raw.Get().AbsPath("/openapi/v3", path).DoRaw(ctx)
		if apierrors.IsServiceUnavailable(err) || apierrors.IsNotFound(err) {
			missing = append(missing, strings.TrimPrefix(path, "apis/"))
			continue
		}
		if err != nil {
			return nil, nil, failure(err, "")
		}
		if err := api.Read(path, data); err != nil {
			return nil, nil, err
		}
	}
	return api, missing, nil
}

// failure words an error of the API, and says whether a retry can help.
func failure(err error, node string) error {
	if _, worded := errors.AsType[*target.Error](err); worded || err == nil {
		return err
	}
	result := &target.Error{Message: err.Error(), Node: node}
	var status apierrors.APIStatus
	switch unverified, _ := errors.AsType[*tls.CertificateVerificationError](err); {
	case unverified != nil:
		result.Message = "The cluster's certificate cannot be verified: " + unverified.Err.Error() + "."
	case !errors.As(err, &status):
		result.Message, result.Temporary = "The cluster cannot be reached: "+err.Error(), true
	case apierrors.IsUnauthorized(err):
		result.Message = "The cluster does not accept the credentials. They may have expired."
	// Server-side apply reports a field that the kind lacks as an internal error.
	case strings.Contains(result.Message, "failed to create typed patch object"):
	case apierrors.IsConflict(err), apierrors.IsTooManyRequests(err), status.Status().Code >= http.StatusInternalServerError:
		result.Temporary = true
	}
	return result
}
