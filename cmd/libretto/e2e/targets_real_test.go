package e2e

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"libretto/catalog/service"
	"libretto/internal/auth"
	"libretto/internal/portaltest"
	"libretto/internal/target/heat/heattest"
	"libretto/internal/target/kubernetes/kubetest"
)

func TestRealHeatThroughTheBrowser(t *testing.T) {
	t.Parallel()
	cloud, cluster := heattest.Cloud(t), kubetest.Cluster(t)
	portal := portaltest.Start(t)
	admin, carol := portal.AddUser("ada", auth.Admin), portal.AddUser("carol", auth.Consumer, "Web")
	addTarget(t, admin, "cluster", "kubernetes", cluster.Kubeconfig, "Web", cluster.Name)

	page := admin.Browse()
	page.Go("/admin/targets")
	page.Follow("text=Add OpenStack Heat")
	page.Fill("label=Name", "frankfurt")
	page.Fill("label=Description", "Production, in Frankfurt")
	page.Upload("#file", "clouds.yaml", cloud.Credentials)
	page.Follow("text=Add and test")
	showsAll(t, page, "#connection", "Works", "demo")
	page.Choose("label=Team", "Web")
	page.Follow("text=Give access")
	page.Screenshot("target")
	page.CheckAccessibility()
	page.Go("/admin/targets")
	page.Screenshot("targets")

	page = carol.Browse()
	page.Go("/items/virtual-machine")
	page.Click("text=Why not on cluster")
	showsAll(t, page, "#fits", "frankfurt", "Can run it", "Cannot run it", "server:")
	inspectForConsumer(t, page, "item-targets")
	page.Go("/items/virtual-machine/order?name=Build+server&in.data_disks=1")
	if page.Count("[name=_target][value=cluster]") > 0 || page.Value("[name=_target]:checked") != "frankfurt" {
		t.Error("the form must offer the cloud, and not the cluster")
	}
	inspectForConsumer(t, page, "order-targets")
	page.Follow("text=Review")
	inspectForConsumer(t, page, "order-target-summary")

	// The service has no id yet, but no other test has a resource of this name.
	release := cloud.Hold(heattest.Any, "data_disk-0-51458f1d")
	page.Follow("button[value=confirm]")
	id := path.Base(page.Path())
	page.WaitText("In progress")
	inspectForConsumer(t, page, "service-creating")
	page.Go("/services") // where no poll meets the portal while it is down
	portal.Restart()
	page.Follow("text=Build server")
	showsAll(t, page, "main", "Creating", "Setting it up on frankfurt")
	release()
	ends := func(state string) {
		t.Helper()
		awaitState(t, carol, id, state)
		page.WaitGone("#progress[hx-get]")
		page.WaitText("Latest changes")
	}
	ends("running")
	stack := cloud.Await(id, "CREATE_COMPLETE")
	showsAll(t, page, "#results", "127.0.0.1")
	showsAll(t, page, "#settings", "Yes")
	inspectForConsumer(t, page, "service-running")

	mend := cloud.Fail(id, "server", "No valid host was found.")
	change := func(query string) {
		page.Go("/services/" + id + "/change?" + query)
		page.Follow("text=Review")
	}
	change("in.processors=8")
	page.Follow("button[value=confirm]")
	ends("failed")
	showsAll(t, page, "#progress tr", "server", "Failed", "No valid host was found.")
	inspectForConsumer(t, page, "service-failed")
	page.Follow("text=Retry")
	ends("failed")
	mend()
	page.Follow("text=Roll back to revision 1")
	page.Follow("button[value=confirm]")
	ends("running")

	cloud.Lose(id, "server")
	checkDrift := func() {
		page.Click("text=More")
		page.Follow("text=Check for drift")
		ends("running")
	}
	checkDrift()
	showsAll(t, page, "#drift", "It has drifted", "server:")
	inspectForConsumer(t, page, "service-drift")
	page.Follow("text=Repair")
	ends("running")
	checkDrift()
	showsAll(t, page, "#drift", "No drift")

	change("in.data_size=50+GB")
	showsAll(t, page, "main", "Data disk 1: A disk can grow, but cannot be made smaller.")
	admin.Call(http.MethodPut, "/api/v1/targets/frankfurt", object{"credentials": string(cloud.Credentials)}, nil)

	change("in.data_disks=0")
	showsAll(t, page, "#losses", "loses stored data", "data disk")
	inspectForConsumer(t, page, "change-losses")
	page.Click("text=I accept that this data is lost")
	page.Follow("button[value=confirm]")
	ends("running")

	publishVariant(t, admin, "virtual-machine", "  outputs:\n", "  outputs:\n    login: {value: {$concat: [admin@, $get_attribute: [server, private_address]]}}\n")
	page.Reload()
	page.Follow("text=Upgrade")
	page.Follow("button[value=confirm]")
	ends("running")
	showsAll(t, page, "#results", "admin@127.0.0.1")
	if now := cloud.Await(id, "UPDATE_COMPLETE"); now.ID != stack.ID {
		t.Errorf("the stack was %s, and is %s", stack.ID, now.ID)
	}

	page.Go("/services/" + id + "/remove")
	page.Follow("button[value=confirm]")
	ends("removed")
	if left := cloud.Stacks(id); len(left) > 0 {
		t.Errorf("Heat still has %+v", left)
	}
}

func TestRealHeatComputesOutputsAndKeepsSecrets(t *testing.T) {
	t.Parallel()
	const password = "a password for the wiki"
	cloud := heattest.Cloud(t)
	portal := portaltest.Start(t)
	admin := portal.AddUser("ada", auth.Admin, "Web")
	addTarget(t, admin, "cloud", "heat", cloud.Credentials, "Web")
	if _, fits := admin.Do(http.MethodGet, "/api/v1/items/wiki-autoscaling/targets", nil); !strings.Contains(string(fits), `"realisable":true`) ||
		strings.Contains(string(fits), "admin_password") {
		t.Errorf("what the order form asks for needs no note: %s", fits)
	}
	id := admin.Create("/api/v1/services", object{
		"item": "wiki-autoscaling", "name": "Wiki", "target": "cloud", "inputs": object{"admin_password": password, "database_password": password},
	})
	if address, _ := awaitState(t, admin, id, "running").Outputs["address"].(string); !strings.HasPrefix(address, "http") {
		t.Errorf("its outputs are %v", readService(admin, id).Outputs)
	}
	page := "/services/" + id
	wantNowhere(t, password, portal, admin, page, page+"/parts", page+"/translations/heat", "/api/v1"+page, "/api/v1/inventory")
	changeService(admin, id, "remove", nil)
	awaitState(t, admin, id, "removed")
}

func TestRealKubernetesThroughTheAPI(t *testing.T) {
	t.Parallel()
	const key = "the application's secret key"
	cluster := kubetest.Cluster(t)
	portal := portaltest.Start(t)
	admin, carol := portal.AddUser("ada", auth.Admin), portal.AddUser("carol", auth.Consumer, "Web")
	addTarget(t, admin, "cluster", "kubernetes", cluster.Kubeconfig, "Web", cluster.Name)

	id := carol.Create("/api/v1/services", object{"item": "web-on-kubernetes", "name": "Shop", "target": "cluster", "inputs": object{"secret_key": key}})
	page := "/services/" + id
	address, _ := awaitState(t, carol, id, "running").Outputs["internal_address"].(string)
	if !strings.Contains(address, cluster.Name) {
		t.Errorf("its address is %q", address)
	}
	if _, node := carol.Do(http.MethodGet, "/api/v1/inventory/"+id+".address", nil); !strings.Contains(string(node), strings.TrimPrefix(address, "http://")) {
		t.Errorf("the inventory lacks the address: %s", node)
	}
	admin.Call(http.MethodPut, "/api/v1/targets/cluster", object{"credentials": string(cluster.Kubeconfig)}, nil)
	if changeService(carol, id, "refresh", nil); readService(carol, id).Revision != 1 {
		t.Error("a refresh that comes to nothing has made a revision")
	}
	wantDeployment := func(parts ...string) {
		t.Helper()
		all := cluster.List("deployments", id)
		for _, part := range parts {
			if len(all) != 1 || !strings.Contains(fmt.Sprint(all[0].Object["spec"]), part) {
				t.Fatalf("want one Deployment with %s, have %v", part, all)
			}
		}
	}
	uid := cluster.List("deployments", id)[0].GetUID()
	carol.Call(http.MethodPut, "/api/v1"+page+"/name", object{"name": "Web shop"}, nil)
	changeService(carol, id, "inputs", object{"inputs": object{"copies": 3}})
	awaitState(t, carol, id, "running")
	wantDeployment("replicas:3")
	if now := cluster.List("deployments", id)[0]; now.GetUID() != uid || now.GetAnnotations()["libretto/service-name"] != "Web shop" {
		t.Errorf("after a rename the Deployment is %v", now.Object["metadata"])
	}

	changeService(carol, id, "inputs", object{"inputs": object{"domains": []string{"1.2.3.4"}}})
	failed := awaitState(t, carol, id, "failed")
	if node := failed.Deployment.Nodes["entrance[0]"]; node.Phase != "failed" || !strings.Contains(node.Reason, "1.2.3.4") {
		t.Errorf("the failure is not against its node: %+v", failed.Deployment)
	}
	wantNowhere(t, key, portal, carol, page, page+"/parts", "/api/v1"+page, "/api/v1"+page+"/translations/kubernetes")
	act := func(action, state string) deployed {
		t.Helper()
		carol.Call(http.MethodPost, "/api/v1"+page+"/actions/"+action, nil, nil)
		return awaitState(t, carol, id, state)
	}
	act("retry", "failed")
	changeService(carol, id, "rollback", object{"to": failed.Realised})
	awaitState(t, carol, id, "running")

	// A change takes the place of one that would never end.
	changeService(carol, id, "inputs", object{"inputs": object{"image": kubetest.MissingImage}})
	awaitService(t, carol, id, func(s deployed) bool {
		return strings.Contains(s.Deployment.Nodes["application"].Reason, "Back-off pulling")
	})
	changeService(carol, id, "inputs", object{"inputs": object{"image": nil}})
	awaitState(t, carol, id, "running")

	cluster.Patch("deployments", cluster.List("deployments", id)[0].GetName(), `{"spec": {"replicas": 1}}`)
	cluster.Delete("services", cluster.List("services", id)[0].GetName())
	if drift := act("check", "running").Deployment.Drift; len(drift.Findings) != 2 {
		t.Errorf("the drift is %+v", drift)
	}
	act("repair", "running")
	if drift := act("check", "running").Deployment.Drift; len(drift.Findings) > 0 || drift.Problem != "" {
		t.Errorf("after a repair the drift is %+v", drift)
	}

	publishVariant(t, admin, "web-on-kubernetes", "cpu: 100m", "cpu: 250m")
	upgrade := service.Upgrade{ID: admin.Create("/api/v1/upgrades", object{"item": "web-on-kubernetes"})}
	awaitService(t, carol, id, func(deployed) bool {
		admin.Call(http.MethodGet, "/api/v1/upgrades/"+upgrade.ID, nil, &upgrade)
		return upgrade.State != service.Running
	})
	if upgrade.State != service.Finished || upgrade.Counts[service.Upgraded] != 1 || readService(carol, id).State != "running" {
		t.Errorf("the upgrade ended as %+v", upgrade)
	}
	wantDeployment("replicas:3", "cpu:250m")

	carol.Call(http.MethodDelete, "/api/v1"+page, nil, nil)
	awaitState(t, carol, id, "removed")
	if left := objectsOf(cluster, id); left > 0 {
		t.Errorf("the cluster still has %d objects", left)
	}
}

func objectsOf(cluster *kubetest.Namespace, id string) (count int) {
	for _, resource := range []string{"deployments", "services", "configmaps", "secrets", "ingresses"} {
		count += len(cluster.List(resource, id))
	}
	return count
}

// Services that start one after another are each at another point when the portal is killed.
func TestRealKillAndResume(t *testing.T) {
	t.Parallel()
	cloud, cluster := heattest.Cloud(t), kubetest.Cluster(t)
	portal := portaltest.Start(t)
	admin := portal.AddUser("ada", auth.Admin, "Web")
	addTarget(t, admin, "cloud", "heat", cloud.Credentials, "Web")
	addTarget(t, admin, "cluster", "kubernetes", cluster.Kubeconfig, "Web", cluster.Name)

	pauses := []time.Duration{time.Second, 200 * time.Millisecond, 20 * time.Millisecond, 0}
	machines, applications := make([]string, len(pauses)), make([]string, len(pauses))
	killDuring := func(state string, stacks, objects int, start func(i int)) {
		t.Helper()
		for i, pause := range pauses {
			start(i)
			time.Sleep(pause)
		}
		portal.Restart()
		for i := range pauses {
			awaitState(t, admin, machines[i], state)
			awaitState(t, admin, applications[i], state)
			if s, o := len(cloud.Stacks(machines[i])), objectsOf(cluster, applications[i]); s != stacks || o != objects {
				t.Fatalf("%s, service %d has %d stacks and %d objects, want %d and %d", state, i, s, o, stacks, objects)
			}
		}
	}
	killDuring("running", 1, 4, func(i int) {
		machines[i] = admin.Create("/api/v1/services", object{"item": "virtual-machine", "name": fmt.Sprint("vm ", i), "target": "cloud"})
		applications[i] = admin.Create("/api/v1/services", object{"item": "web-on-kubernetes", "name": fmt.Sprint("app ", i), "target": "cluster"})
	})
	killDuring("running", 1, 5, func(i int) {
		changeService(admin, machines[i], "inputs", object{"inputs": object{"processors": 4}})
		changeService(admin, applications[i], "inputs", object{"inputs": object{"domains": []string{fmt.Sprint("app", i, ".example.org")}}})
	})
	for _, id := range machines {
		cloud.Await(id, "UPDATE_COMPLETE")
	}
	killDuring("removed", 0, 0, func(i int) {
		changeService(admin, machines[i], "remove", nil)
		changeService(admin, applications[i], "remove", nil)
	})
	if all := len(cluster.List("deployments", "")); all > 0 {
		t.Errorf("%d Deployments are left in the namespace", all)
	}
}
