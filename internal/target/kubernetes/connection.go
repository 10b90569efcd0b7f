package kubernetes

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"libretto/internal/target"
)

// Test implements target.Driver.
func (c *Cluster) Test(ctx context.Context) (*target.Connection, error) {
	var version struct{ GitVersion string }
	if err := c.get(ctx, "/version", &version); err != nil {
		return nil, failure(err, "")
	}
	resources, err := c.resources(ctx)
	if err != nil {
		return nil, failure(err, "")
	}
	offered := offer{Kinds: map[string]bool{}}
	for _, r := range resources {
		offered.Kinds[r.apiVersion()+"/"+r.kind] = r.namespaced
	}
	if len(offered.Kinds) == 0 {
		return nil, target.Refused("%s does not answer as a Kubernetes cluster.", c.host)
	}
	self, err := c.review(ctx, "authentication.k8s.io", "SelfSubjectReview", "selfsubjectreviews", fields{})
	if err != nil && !apierrors.IsNotFound(err) { // it came with 1.28
		return nil, failure(err, "")
	}
	user := cmp.Or(field[string](self, "userInfo", "username"), "an unnamed user")
	connection := &target.Connection{Summary: fmt.Sprintf("Kubernetes %s at %s, as %s", version.GitVersion, c.host, user)}

	everywhere, err := c.review(ctx, "authorization.k8s.io", "SelfSubjectAccessReview", "selfsubjectaccessreviews",
		fields{"spec": fields{"resourceAttributes": fields{"verb": "patch", "group": "apps", "resource": "deployments"}}})
	if err != nil {
		return nil, failure(err, "")
	}
	if !field[bool](everywhere, "allowed") {
		connection.Warnings = append(connection.Warnings,
			"The credentials do not reach every namespace. In each that a team is given, they must be allowed to get, list, create, patch and delete.")
	}
	connection.Offer, err = json.Marshal(offered)
	return connection, err
}

// review asks the server a question about the caller, and returns the answer. Nothing is stored.
func (c *Cluster) review(ctx context.Context, group, kind, plural string, question fields) (fields, error) {
	question["apiVersion"], question["kind"] = group+"/v1", kind
	answer, err := c.objects.Resource(schema.GroupVersionResource{Group: group, Version: "v1", Resource: plural}).
		Create(ctx, &unstructured.Unstructured{Object: question}, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	return find(answer.Object, "status"), nil
}
