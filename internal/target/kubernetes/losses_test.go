package kubernetes_test

import (
	"fmt"
	"testing"

	"libretto/internal/target"
	"libretto/internal/target/kubernetes"
)

func TestAClaimCannotShrink(t *testing.T) {
	claim := func(size string) *target.Translation {
		return translate(t, nodes(t, fmt.Sprintf(`
    data: {type: k8s.PersistentVolumeClaim, properties: {spec: {resources: {requests: {storage: %s}}}}}`, size)), nil, target.Service{})
	}
	for size, want := range map[string]int{"1G": 1, "900Mi": 1, "1024Mi": 0, "2G": 0} {
		if obstacles := must(new(kubernetes.Cluster).Obstacles(claim("1Gi"), claim(size))); len(obstacles) != want {
			t.Errorf("from 1Gi to %s the obstacles are %v", size, obstacles)
		}
	}
}
