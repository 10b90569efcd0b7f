package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
	"libretto/internal/target/heat/heattest"
	"libretto/internal/target/kubernetes/kubetest"
)

func startReplicas(t *testing.T) (first, second *portaltest.Portal) {
	t.Helper()
	first = portaltest.StartAt(t, store.Location{Dir: t.TempDir(), URL: storetest.StartPostgres(t).URL})
	return first, first.Replica()
}

func TestPeopleOnTwoReplicasShareADraft(t *testing.T) {
	t.Parallel()
	first, second := startReplicas(t)
	user := first.AddUser("dana", auth.Designer)
	dana := &canvasPage{Page: user.Browse(), t: t, user: user}
	dana.openNew(twoServers)
	omar := dana.join(second, "omar")
	dana.Wait(".person-avatar")
	omar.Wait(".person-avatar")

	drawTogether(dana, omar)

	omar.Go("/drafts")
	dana.WaitGone(".person-avatar")
	omar.open(dana.id)
	dana.user.Call(http.MethodDelete, "/api/v1/drafts/"+dana.id, nil, nil)
	omar.WaitText("This draft has closed")
}

func TestAReplicaWithoutTheKeyDoesNotStart(t *testing.T) {
	t.Parallel()
	first, _ := startReplicas(t)
	r := portaltest.Run(t, "serve", "--listen", "127.0.0.1:0", "--database", first.Database, "--data", t.TempDir())
	if r.Status == 0 || !strings.Contains(r.Stderr, "copy the key there") {
		t.Errorf("%+v", r)
	}
}

func TestRealReplicaTakesOverDeployments(t *testing.T) {
	t.Parallel()
	cloud, cluster := heattest.Cloud(t), kubetest.Cluster(t)
	first, second := startReplicas(t)
	admin := first.AddUser("ada", auth.Admin, "Web")
	addTarget(t, admin, "cloud", "heat", cloud.Credentials, "Web")
	addTarget(t, admin, "cluster", "kubernetes", cluster.Kubeconfig, "Web", cluster.Name)

	// The first replica dies just after the last order, when it has steps under way.
	var machines, applications []string
	for i, replica := range []*portaltest.Portal{second, first, second, first, first} {
		order := func(item, target string) string {
			return admin.On(replica).Create("/api/v1/services", object{"item": item, "name": fmt.Sprint(item, i), "target": target})
		}
		applications = append(applications, order("web-on-kubernetes", "cluster"))
		machines = append(machines, order("virtual-machine", "cloud"))
	}
	first.Kill()
	admin = admin.On(second)
	for _, id := range machines {
		awaitState(t, admin, id, "running")
		if stacks := cloud.Stacks(id); len(stacks) != 1 || stacks[0].Status != "CREATE_COMPLETE" {
			t.Errorf("want one stack, created and not touched again; have %+v", stacks)
		}
	}
	for _, id := range applications {
		awaitState(t, admin, id, "running")
		if all := cluster.List("deployments", id); len(all) != 1 || all[0].GetGeneration() != 1 {
			t.Errorf("want one Deployment, in its first generation; have %v", all)
		}
	}
}
