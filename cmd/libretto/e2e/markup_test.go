package e2e

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"golang.org/x/net/html"

	"libretto/internal/auth"
	"libretto/internal/auth/sso/ssotest"
	"libretto/internal/portaltest"
)

// markup breaks out of text, of a text area, of a title and of either kind of quoted attribute.
// Wherever it is not escaped, some element gets the attribute "evil".
const markup = `<b evil>' evil " evil ></textarea></title><b evil>`

// activeFile runs a script if it is opened as SVG or as HTML.
const activeFile = `<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran = true"><script>window.ran = true</script><circle r="9"/></svg>`

// watchForMarkup notes each injected element, even if it is there for a moment or the policy keeps it from doing harm.
const watchForMarkup = `window.injected = [];
new MutationObserver(() => {
	const links = [...document.querySelectorAll("a[href]")].filter((a) => /^(javascript|data):/.test(a.protocol));
	for (const e of [...document.querySelectorAll("[evil]"), ...links]) injected.push(e.parentNode.outerHTML.slice(0, 300));
}).observe(document, {subtree: true, childList: true, attributeFilter: ["evil", "href"]});`

// A graffiti is a portal in which all that can be named or described has markup in it.
type graffiti struct {
	*visitor
	provider *ssotest.Provider
	// words each begin one marked text, and say which it is.
	words          []string
	draft, service string
}

func (g *graffiti) mark(word string) string {
	g.words = append(g.words, word)
	return word + markup
}

func (g *graffiti) template(name string) string {
	return regexp.MustCompile(`\^\w+`).ReplaceAllStringFunc(testdata(g.t, "markup/"+name), func(word string) string {
		return strings.ReplaceAll(word[1:]+markup, `"`, `\"`)
	})
}

func (g *graffiti) archive(template string) []byte {
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive) // to memory, which does not fail
	for name, content := range map[string]string{"service.yaml": template, "icon.svg": activeFile, "page.html": activeFile, "file" + markup + ".sh": markup} {
		file, _ := packer.Create(name)
		_, _ = io.WriteString(file, content)
	}
	_ = packer.Close()
	return archive.Bytes()
}

func (g *graffiti) markAccounts() (team string) {
	team = g.call(http.MethodPost, "/teams", object{"name": g.mark("team")}, http.StatusCreated)
	g.submit(g.get("/admin/users/new"), http.StatusOK, "name", g.mark("user"))
	g.provider.Expect(ssotest.Person{Token: ssotest.Claims{"sub": "7", "preferred_username": g.mark("guest"), "groups": []string{g.mark("outsiders")}}})
	guest := newVisitor(g.t, g.origin)
	guest.expect(guest.get("/sign-in/oidc"), http.StatusForbidden)
	g.provider.Expect(ssotest.Person{Token: ssotest.Claims{"sub": "7", "preferred_username": g.mark("guest"), "groups": []string{"staff"}}})
	guest.expect(guest.get("/sign-in/oidc"), http.StatusOK)
	g.replies = append(g.replies, guest.replies...)
	g.submit(g.get("/account"), http.StatusOK, "label", g.mark("token"))
	g.submit(g.get("/admin/hosts"), http.StatusUnprocessableEntity, "host", g.mark("host"))
	return team
}

func (g *graffiti) markWebhook() {
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, markup) }))
	g.t.Cleanup(receiver.Close)
	id := g.call(http.MethodPost, "/webhooks", object{"name": g.mark("webhook"), "url": receiver.URL + "/" + markup, "events": allEvents()}, http.StatusCreated)
	g.call(http.MethodPost, "/webhooks/"+id+"/test", nil, http.StatusOK)
}

func (g *graffiti) markCatalog(team string) {
	g.call(http.MethodPost, "/library/files?name="+url.QueryEscape(g.mark("libraryfile")+".yaml"), g.template("types.yaml"), http.StatusCreated)
	template := g.template("service.yaml")
	submit := func(item, version, template string) string {
		draft := g.call(http.MethodPost, "/drafts?name="+url.QueryEscape(g.mark("draft")), g.archive(template), http.StatusCreated)
		g.call(http.MethodPost, "/drafts/"+draft+"/submit", object{"item": item, "version": version, "notes": g.mark("notes")}, http.StatusCreated)
		path := "/items/" + item + "/versions/" + version
		g.call(http.MethodPost, path+"/comment", object{"comment": g.mark("remark")}, http.StatusOK)
		return path
	}
	g.call(http.MethodPost, submit("marked", "1.0.0", template)+"/approve", nil, http.StatusOK)
	g.call(http.MethodPost, submit("twin", "1.0.0", strings.Replace(template, `"value`, `"twin`, 1))+"/approve", nil, http.StatusOK)
	g.markServices(team)
	g.call(http.MethodPost, submit("marked", "1.1.0", strings.Replace(template, `"default`, `"newer`, 1))+"/approve", nil, http.StatusOK)
	g.call(http.MethodPost, "/items/marked/versions/1.0.0/deprecate", object{"comment": g.mark("deprecation")}, http.StatusOK)
	submit("marked", "2.0.0", strings.ReplaceAll(template, `"node`, `"renamed`))
	g.call(http.MethodPost, "/upgrades", object{"item": "marked", "dry_run": true}, http.StatusCreated)

	g.draft = g.call(http.MethodPost, "/drafts/clone", object{"item": "marked", "name": g.mark("clone")}, http.StatusCreated)
	g.call(http.MethodPost, "/drafts/"+g.draft+"/edits", object{"op": "rename_node", "node": "extra", "to": "spare"}, http.StatusOK)
	broken := g.call(http.MethodPost, "/drafts", strings.Replace(template, "type: Compute", fmt.Sprintf("type: %q", g.mark("unknown")), 1), http.StatusCreated)
	g.get("/drafts/" + broken + "/inspector")
}

func (g *graffiti) markServices(team string) {
	g.call(http.MethodPost, "/inventory", object{
		"name": g.mark("resource"), "type": "tosca.nodes.DBMS", "team": team, "shared": true, "properties": object{"port": 1},
	}, http.StatusCreated)
	g.submit(g.get("/inventory/register?type=tosca.nodes.DBMS"), http.StatusUnprocessableEntity, "name", g.mark("resource"), "in.properties.port", markup)
	form := g.get("/items/marked/order?name=" + url.QueryEscape(g.mark("linkedname")) + "&in.text=" + url.QueryEscape(g.mark("linked")))
	form = g.submit(form, http.StatusUnprocessableEntity, "in.size", g.mark("notanumber"))
	form = g.submit(form, http.StatusUnprocessableEntity, "in.size", "9")
	summary := g.submit(form, http.StatusOK, "in.size", "3", "_name", g.mark("service"), "in.text", g.mark("typed"), "in.password", g.mark("revealed"))
	g.service = g.submit(summary, http.StatusOK, "_do", "confirm").path
	summary = g.submit(g.get(g.service+"/change"), http.StatusOK, "in.text", g.mark("changed"))
	g.submit(summary, http.StatusOK, "_do", "confirm")
	g.expect(g.send(http.MethodPost, g.service+"/reveal", "", nil), http.StatusOK)
}

func (g *graffiti) markTargets(team string) {
	cloud := httptest.NewServer(http.NotFoundHandler())
	defer cloud.Close()
	g.call(http.MethodPost, "/targets", object{"name": "cloud", "kind": "heat", "description": g.mark("target"),
		"openstack": object{"auth_url": cloud.URL + "/v3", "username": markup, "password": "none", "project": markup},
	}, http.StatusCreated)
	g.send(http.MethodPut, "/api/v1/targets/cloud/teams/"+team, "application/json", []byte("{}"))
	g.submit(g.get("/admin/targets/new?kind=heat"), http.StatusUnprocessableEntity, "name", g.mark("targetname"))
}

// injectedIn returns an element that markup has made, as a browser would parse the reply.
func injectedIn(r *reply) string {
	for n := range r.document().Descendants() {
		link := strings.ToLower(strings.TrimSpace(attribute(n, "href")))
		if has(n, "evil") || n.Data == "a" && (strings.HasPrefix(link, "javascript:") || strings.HasPrefix(link, "data:")) {
			var around strings.Builder
			_ = html.Render(&around, n.Parent)
			return around.String()
		}
	}
	return ""
}

func TestMarkupIsFoundWhereverItIsNotEscaped(t *testing.T) {
	for _, place := range []string{"<p>%s", `<p title="%s">`, "<p title='%s'>", "<textarea>%s</textarea>", "<title>%s</title>", "<svg><text>%s"} {
		raw, escaped := &reply{body: fmt.Appendf(nil, place, markup)}, &reply{body: fmt.Appendf(nil, place, html.EscapeString(markup))}
		if injectedIn(raw) == "" || injectedIn(escaped) != "" {
			t.Errorf("in %s: %q raw, and %q escaped", place, injectedIn(raw), injectedIn(escaped))
		}
	}
}

func TestMarkupStaysText(t *testing.T) {
	t.Parallel()
	provider := ssotest.Start(t)
	portal := portaltest.Start(t, providerFlags(provider)...)
	ada := portal.AddUser("ada"+markup, auth.Admin, "own"+markup)
	g := &graffiti{visitor: signedIn(t, portal, ada.Name), provider: provider, words: []string{"ada", "own"}}
	team := g.markAccounts()
	g.markWebhook()
	g.markCatalog(team)
	g.markTargets(team)
	query := url.QueryEscape(g.mark("search"))
	for _, path := range []string{"/catalog", "/services", "/drafts", "/inventory", "/library", "/admin/audit", "/items/marked", "/drafts/" + g.draft + "/palette"} {
		g.get(path + "?q=" + query + "&category=" + query + "&version=" + query)
	}
	g.get("/" + url.PathEscape(markup))
	// The designer's script asks for these, so no link leads to them.
	draft := "/drafts/" + g.draft
	g.crawl("/", draft+"/inspector", draft+"/inspector?kind=node&name=app", draft+"/form", draft+"/targets", draft+"/palette/marked")

	var shown bytes.Buffer
	for _, r := range g.replies {
		if kind := r.header.Get("Content-Type"); !r.isPage() && !strings.HasPrefix(kind, "image/svg") {
			continue
		}
		if around := injectedIn(r); around != "" {
			t.Errorf("%s %s has markup: %.600s", r.method, r.path, around)
		}
		shown.Write(r.body)
	}

	window := ada.Browse()
	if _, err := chromedp.Call(window.Ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: watchForMarkup}); err != nil {
		t.Fatal(err)
	}
	check := func() {
		t.Helper()
		var seen struct {
			Injected []string
			HTML     string
		}
		if window.Eval(`({injected: injected.splice(0), html: document.documentElement.outerHTML})`, &seen); len(seen.Injected) > 0 {
			t.Errorf("%s has markup: %s", window.Path(), seen.Injected[0])
		}
		shown.WriteString(seen.HTML)
	}
	for _, path := range g.markedPages() {
		window.Go(path)
		check()
	}
	g.useOrderForm(window, check)
	g.useDesigner(&canvasPage{Page: window, t: t, user: ada}, check)
	g.openFiles(window)

	for _, word := range regexp.MustCompile(`\^(\w+)`).FindAllStringSubmatch(testdata(t, "markup/service.yaml")+testdata(t, "markup/types.yaml"), -1) {
		g.words = append(g.words, word[1])
	}
	slices.Sort(g.words)
	for _, word := range slices.Compact(g.words) {
		if !bytes.Contains(shown.Bytes(), []byte(word+"&lt;b evil")) {
			t.Errorf("the %s is on no page, so nothing is known of it", word)
		}
	}
	window.Go("/catalog")
	window.Eval(fmt.Sprintf(`document.querySelector("h1").innerHTML = %q`, markup), nil)
	window.WaitUntil(`injected.length > 0`) // or the watch could find nothing
}

// markedPages returns one address of each kind of page that has markup below its navigation.
func (g *graffiti) markedPages() (paths []string) {
	keys, kinds := regexp.MustCompile(`/(marked|twin|heat|kubernetes|types/.*|[^/]*[^/a-z][^/]*)`), map[string]bool{}
	for _, r := range g.replies {
		path, _, _ := strings.Cut(r.path, "?")
		kind := keys.ReplaceAllString(path, "/*")
		if _, main, _ := bytes.Cut(r.body, []byte("<main")); r.method == http.MethodGet && r.status == http.StatusOK && !kinds[kind] && bytes.Contains(main, []byte("evil")) {
			kinds[kind], paths = true, append(paths, r.path)
		}
	}
	return paths
}

// useOrderForm makes the form's script show a message, and draw the fields again.
func (g *graffiti) useOrderForm(window *portaltest.Page, check func()) {
	window.Go("/items/marked/order")
	window.Fill(control("size"), "9")
	window.Type(kb.Tab)
	window.WaitText("rule" + markup)
	window.Click(`[value="add:in.labels"]`)
	window.Wait(control("labels.1"))
	check()
}

func (g *graffiti) useDesigner(c *canvasPage, check func()) {
	c.open(g.draft)
	check()
	for _, node := range []string{"node" + markup, "app"} {
		c.selects(node)
		check()
	}
	for _, keys := range []string{kb.F2, "a"} {
		c.Type(keys)
		c.WaitUntil(`document.activeElement.matches(".chooser-input")`)
		c.Type("type")
		check()
		c.Type(kb.Escape)
		c.WaitGone(".chooser")
	}
	// A change from elsewhere arrives over the socket, and makes a problem that quotes it.
	g.call(http.MethodPost, "/drafts/"+g.draft+"/edits", object{"op": "add_node", "type": "type" + markup, "name": g.mark("added")}, http.StatusOK)
	c.Wait(card("added" + markup))
	c.Click("#view-split")
	c.Wait(".cm-line")
	check()
	c.Click("#view-form")
	c.WaitText("label" + markup)
	check()
}

// openFiles opens what was uploaded by its own address. It must be saved, be text, or have no scripts and no origin.
func (g *graffiti) openFiles(window *portaltest.Page) {
	for _, name := range []string{"icon.svg", "page.html"} {
		g.expect(g.get("/api/v1/drafts/"+g.draft+"/source?file="+name), http.StatusOK)
	}
	opened := 0
	for _, r := range g.replies {
		if !bytes.Equal(r.body, []byte(activeFile)) {
			continue
		}
		if kind := r.header.Get("Content-Type"); !strings.Contains(kind, "xml") && !strings.Contains(kind, "html") && r.header.Get("X-Content-Type-Options") == "nosniff" {
			continue
		}
		if !strings.HasPrefix(r.header.Get("Content-Security-Policy"), "sandbox;") {
			g.t.Errorf("%s is served as %v", r.path, r.header)
		} else if opened++; opened == 1 {
			var state string
			window.Go(r.path)
			if window.Eval(`[document.documentElement.tagName, window.origin, window.ran].join()`, &state); state != "svg,null," {
				g.t.Errorf("%s, opened by itself: %s", r.path, state)
			}
		}
	}
	if opened == 0 {
		g.t.Error("the icon was never served")
	}
}
