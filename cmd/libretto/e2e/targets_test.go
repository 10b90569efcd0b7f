package e2e

import (
	"archive/zip"
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
)

func TestATargetThatRefusesIsKeptButTakesNoOrders(t *testing.T) {
	t.Parallel()
	const password = "not the right one"
	keystone := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	t.Cleanup(keystone.Close)
	portal := portaltest.Start(t)
	admin := portal.AddUser("ada", auth.Admin, "Web")
	page := admin.Browse()

	page.Go("/admin/targets")
	page.Screenshot("targets-empty")
	page.Follow("text=Add Kubernetes")
	page.Fill("label=Name", "Prod EU")
	page.Fill("label=Paste a kubeconfig", "token: "+password)
	page.Follow("text=Add and test")
	showsAll(t, page, "main", "small letters", "kubeconfig")
	if page.Value("label=Name") != "Prod EU" || page.Value("label=Paste a kubeconfig") != "" || page.Count(".field-error") != 2 {
		t.Error("the form must come back with the name and both errors, and without the credentials")
	}

	page.Go("/admin/targets/new?kind=heat")
	page.Click("text=Or fill in the fields")
	page.Eval(`scrollTo(0, 0)`, nil)
	page.Screenshot("target-new")
	page.CheckAccessibility()
	for label, text := range map[string]string{"Name": "prod", "Identity address": keystone.URL + "/v3", "User": "demo", "Password": password, "Project": "demo"} {
		page.Fill("label="+label, text)
	}
	// The event alone sends nothing, and so is like a test that takes long.
	page.Eval(`(button => button.form.dispatchEvent(new SubmitEvent("submit", {bubbles: true, submitter: button})))(document.querySelector("[data-working]"))`, nil)
	page.Wait(".button.working")
	page.WaitText("Testing the connection.")
	page.Screenshot("target-testing")
	page.Follow("text=Add and test")
	showsAll(t, page, "#connection", "Test failed", "takes no orders")
	page.Follow("text=Give access")
	showsAll(t, page, "#teams", "Web")
	page.Screenshot("target-failed")
	wantNowhere(t, password, portal, admin, "/admin/targets", "/admin/targets/prod", "/api/v1/targets", "/admin/audit")

	status, answer := admin.Do(http.MethodPost, "/api/v1/services", object{"item": "virtual-machine", "name": "vm", "target": "prod"})
	if status != http.StatusUnprocessableEntity || !bytes.Contains(answer, []byte(`"field":"target"`)) {
		t.Errorf("an order got %d %s", status, answer)
	}
	status, answer = admin.Do(http.MethodPut, "/api/v1/targets/prod", object{"openstack": object{"auth_url": keystone.URL + "/v3", "username": "u", "password": "p", "project": "p"}})
	if status != http.StatusUnprocessableEntity || !bytes.Contains(answer, []byte("The old credentials are kept")) {
		t.Errorf("new credentials that fail got %d %s", status, answer)
	}
	admin.Call(http.MethodDelete, "/api/v1/targets/prod", nil, nil)
	page.Go("/admin/targets")
	page.WaitText("No targets yet")
}

func TestTranslationsNeedNoTarget(t *testing.T) {
	t.Parallel()
	const password = "a password for the wiki"
	portal := portaltest.Start(t)
	dana := portal.AddUser("dana", auth.Designer)
	page := dana.Browse()

	page.Go("/drafts/" + dana.Create("/api/v1/drafts", reviewedServer))
	page.Wait(card("vm"))
	page.Click("[data-open=targets]")
	page.WaitText("Cannot run it")
	showsAll(t, page, "#verdicts", "Can run it", "vm:")
	page.Screenshot("designer-targets")
	page.Follow("text=Heat template")
	showsAll(t, page, "#document", "OS::Nova::Server")
	page.Follow(".tabs >> text=Kubernetes")
	showsAll(t, page, "main", "Cannot run it", "Nothing to show or download")
	if status, _ := dana.Do(http.MethodGet, page.Path()+"/download", nil); status != http.StatusUnprocessableEntity || page.Count("a[download]") > 0 {
		t.Errorf("a download of nothing is offered, or answers %d", status)
	}

	page.Go("/items/web-on-kubernetes")
	page.Click("[aria-label=More]")
	page.Follow("text=Kubernetes manifests")
	showsAll(t, page, "#document", "kind: Deployment")
	page.Screenshot("translation")
	page.CheckAccessibility()
	if _, text := dana.Do(http.MethodGet, "/items/web-on-kubernetes/translations/kubernetes/download", nil); strings.TrimSpace(string(text)) != strings.TrimSpace(page.Text("#document")) {
		t.Errorf("the download is not what the page shows:\n%s", text)
	}
	_, data := dana.Do(http.MethodGet, "/items/wiki-autoscaling/translations/heat/download", nil)
	if archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err != nil || len(archive.File) < 2 {
		t.Errorf("a template in parts does not come as an archive of them: %v", err)
	}

	path := "/services/" + dana.Create("/api/v1/services", object{
		"item": "wiki", "name": "Wiki", "inputs": object{"admin_password": password, "database_password": password},
	})
	page.Go(path)
	page.Click("text=More")
	page.Follow("text=See it as code")
	showsAll(t, page, "#document", "hidden: true")
	wantNowhere(t, password, portal, dana, path+"/translations/heat", path+"/translations/heat/download", "/api/v1"+path+"/translations/heat", path+"/translations/kubernetes")
}
