package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"libretto/internal/target"
	"libretto/internal/tosca"
)

// Observe implements target.Driver.
func (c *Cluster) Observe(ctx context.Context, s target.Service, t *target.Translation) (*target.Status, error) {
	v, err := c.survey(ctx, s, t)
	if err != nil {
		return nil, err
	}
	status := &target.Status{Phase: target.Ready, Nodes: map[string]target.NodeStatus{}, Attributes: map[string]map[string]any{}}
	for _, e := range v.entries {
		state, waits := v.state(ctx, e)
		if known, ok := status.Nodes[e.Node]; !ok || urgency(state.Phase) > urgency(known.Phase) {
			status.Nodes[e.Node] = state
		}
		if waits { // no Apply is due for it
			state.Phase = target.Working
		}
		if urgency(state.Phase) > urgency(status.Phase) {
			status.Phase, status.Reason = state.Phase, state.Reason
		}
		if owns(s, e.live) {
			status.Attributes[e.Node] = addAttributes(status.Attributes[e.Node], e.live)
		}
	}
	if status.Phase != target.Ready {
		return status, nil
	}
	leftovers, err := v.leftovers(ctx)
	for _, f := range leftovers {
		status.Phase, status.Reason = target.Working, "The "+titleOf(f.live)+" is being deleted."
		if !isGoing(f.live) {
			status.Phase = target.Pending
			break
		}
	}
	return status, err
}

// urgency decides which of several phases counts. What is still to be applied comes first, as it may mend a failure.
func urgency(phase target.Phase) int {
	return slices.Index([]target.Phase{target.Ready, target.Working, target.Failed, target.Pending}, phase)
}

func (v *survey) state(ctx context.Context, e *entry) (state target.NodeStatus, waits bool) {
	if !v.isCurrent(e) {
		if other := v.blocker(e); other != nil {
			return target.NodeStatus{Phase: target.Pending, Reason: "It waits for " + other.Node + "."}, true
		}
		return target.NodeStatus{Phase: target.Pending}, false
	}
	state = readiness(e)
	if state.Phase != target.Ready {
		state.Reason = strings.TrimSpace(state.Reason + " " + v.podTrouble(ctx, e))
	}
	return state, false
}

// podTrouble returns what holds up a workload's pods, if they say, and may be read.
func (v *survey) podTrouble(ctx context.Context, e *entry) string {
	label := field[string](podOf(e.Manifest), "metadata", "labels", podsLabel)
	if label == "" {
		return ""
	}
	podResource := resource{GroupVersionResource: schema.GroupVersionResource{Version: "v1", Resource: "pods"}}
	pods, _ := v.list(ctx, podResource, namespaceOf(e.Manifest), podsLabel+"="+label) // the state stands without them
	for _, pod := range pods {
		if scheduled := condition(pod.live, "PodScheduled"); scheduled["status"] == "False" {
			return reasonOf(scheduled)
		}
		for _, container := range append(items(pod.live, "status", "initContainerStatuses"), items(pod.live, "status", "containerStatuses")...) {
			if waiting := find(container, "state", "waiting"); waiting["message"] != nil {
				return reasonOf(waiting)
			}
		}
	}
	return ""
}

func condition(live fields, name string) fields {
	return item(find(live, "status"), "conditions", "type", name)
}

func reasonOf(condition fields) string {
	return strings.Trim(field[string](condition, "reason")+": "+field[string](condition, "message"), ": ")
}

func ready() target.NodeStatus { return target.NodeStatus{Phase: target.Ready} }

func working(format string, args ...any) target.NodeStatus {
	return target.NodeStatus{Phase: target.Working, Reason: fmt.Sprintf(format, args...)}
}

func failed(reason string) target.NodeStatus {
	return target.NodeStatus{Phase: target.Failed, Reason: reason}
}

// readiness reads from an object's status whether it does its job.
func readiness(e *entry) target.NodeStatus {
	live := e.live
	count := func(name string) int64 { return field[int64](live, "status", name) }
	kind := kindOf(live)
	_, reportsGeneration := find(live, "status")["observedGeneration"]
	mustReport := slices.Contains([]string{kindDeployment, kindStatefulSet, kindDaemonSet, kindReplicaSet}, kind)
	if (reportsGeneration || mustReport) && kind != kindAutoscaler && count("observedGeneration") < field[int64](live, "metadata", "generation") {
		return working("The cluster has not started on it yet.")
	}
	switch kind {
	case kindDeployment:
		return deploymentReadiness(live)
	case kindStatefulSet:
		wanted := replicasOf(live)
		updated := count("updatedReplicas") + field[int64](live, "spec", "updateStrategy", "rollingUpdate", "partition")
		if field[string](live, "spec", "updateStrategy", "type") == "OnDelete" {
			updated = wanted
		}
		return rollout(wanted, min(updated, count("readyReplicas")), count("replicas"))
	case kindDaemonSet:
		wanted, updated := count("desiredNumberScheduled"), count("updatedNumberScheduled")
		if field[string](live, "spec", "updateStrategy", "type") == "OnDelete" {
			updated = wanted
		}
		return rollout(wanted, min(updated, count("numberAvailable")), wanted)
	case kindReplicaSet:
		return rollout(replicasOf(live), count("availableReplicas"), count("replicas"))
	case kindJob:
		return jobReadiness(live)
	case kindPod:
		return podReadiness(live)
	case kindClaim:
		return claimReadiness(e)
	case kindService:
		if field[string](live, "spec", "type") == "LoadBalancer" && externalAddress(live) == "" {
			return working("It waits for a load balancer.")
		}
		return ready()
	}
	return conventionalReadiness(live)
}

func replicasOf(workload fields) int64 {
	if replicas, given := find(workload, "spec")["replicas"].(int64); given {
		return replicas
	}
	return 1
}

func rollout(wanted, good, all int64) target.NodeStatus {
	switch {
	case good < wanted:
		return working("%d of %d pods are ready.", good, wanted)
	case all > wanted:
		return working("Old pods are being stopped.")
	}
	return ready()
}

func deploymentReadiness(live fields) target.NodeStatus {
	status := find(live, "status")
	all, updated := field[int64](status, "replicas"), field[int64](status, "updatedReplicas")
	// Old pods count as available too.
	state := rollout(replicasOf(live), max(0, min(updated, field[int64](status, "availableReplicas")-(all-updated))), all)
	if state.Phase == target.Ready || field[bool](live, "spec", "paused") {
		return ready()
	}
	if progress := condition(live, "Progressing"); progress["reason"] == "ProgressDeadlineExceeded" {
		state = failed(reasonOf(progress))
	}
	if refused := condition(live, "ReplicaFailure"); refused["status"] == "True" {
		state.Reason += " " + reasonOf(refused)
	}
	return state
}

func jobReadiness(live fields) target.NodeStatus {
	switch {
	case condition(live, "Failed")["status"] == "True":
		return failed(reasonOf(condition(live, "Failed")))
	case condition(live, "Complete")["status"] == "True", field[bool](live, "spec", "suspend"):
		return ready()
	}
	return working("The job has not finished.")
}

func podReadiness(live fields) target.NodeStatus {
	switch phase := field[string](live, "status", "phase"); {
	case phase == "Failed":
		return failed(cmp.Or(reasonOf(find(live, "status")), "The pod has failed."))
	case phase == "Succeeded", condition(live, "Ready")["status"] == "True":
		return ready()
	}
	return working("The pod is not ready.")
}

func claimReadiness(e *entry) target.NodeStatus {
	switch phase := field[string](e.live, "status", "phase"); {
	case phase == "Lost":
		return failed("The disk behind it is gone.")
	case phase != "Bound" && e.Mounted: // most clusters make the disk only for the first pod that needs it
		return working("It waits for a disk.")
	}
	return ready()
}

// conventionalReadiness reads the conditions that custom kinds commonly have. With none, to exist is to be ready.
func conventionalReadiness(live fields) target.NodeStatus {
	for _, name := range []string{"Stalled", "Failed"} {
		if c := condition(live, name); c["status"] == "True" && !isStale(live, c) {
			return failed(reasonOf(c))
		}
	}
	for _, name := range []string{"Ready", "Available", "Established"} {
		switch c := condition(live, name); {
		case c == nil:
		case c["status"] == "True" && !isStale(live, c):
			return ready()
		default:
			return working("%s", cmp.Or(reasonOf(c), "It is not ready."))
		}
	}
	return ready()
}

func isStale(live, condition fields) bool {
	seen, says := condition["observedGeneration"].(int64)
	return says && seen < field[int64](live, "metadata", "generation")
}

func externalAddress(live fields) string {
	for _, point := range items(live, "status", "loadBalancer", "ingress") {
		if address := cmp.Or(field[string](point, "hostname"), field[string](point, "ip")); address != "" {
			return address
		}
	}
	return ""
}

// addAttributes adds what an object says to the attributes of its node. Of a node's objects the main one comes last.
func addAttributes(attributes, live fields) fields {
	if attributes == nil {
		attributes = fields{}
	}
	set := func(name, value string) {
		if value != "" {
			attributes[name] = value
		}
	}
	set("name", nameOf(live))
	set("namespace", namespaceOf(live))
	set("uid", field[string](live, "metadata", "uid"))
	if status := find(live, "status"); status != nil {
		attributes["status"] = status
	}
	switch kindOf(live) {
	case kindService:
		set("host", hostOf(live))
		set("cluster_ip", field[string](live, "spec", "clusterIP"))
		set("external_address", externalAddress(live))
		for _, port := range items(live, "spec", "ports") {
			setDefault(attributes, "port", port["port"])
			add(attributes, "endpoints", cmp.Or(externalAddress(live), hostOf(live))+":"+tosca.Format(port["port"]))
		}
	case kindIngress:
		set("url", urlOf(live, externalAddress(live)))
	}
	return attributes
}
