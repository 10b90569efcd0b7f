package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"libretto/internal/portaltest"
)

// A visitor uses a portal as a browser without scripts does, and keeps every reply.
type visitor struct {
	t       *testing.T
	origin  string
	client  *http.Client
	replies []*reply
}

type reply struct {
	method, path string
	status       int
	header       http.Header
	body         []byte
}

func newVisitor(t *testing.T, origin string) *visitor {
	jar, _ := cookiejar.New(nil) // it has no error to return
	v := &visitor{t: t, origin: origin, client: &http.Client{Jar: jar}}
	v.client.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
		if next.URL.Hostname() != "127.0.0.1" {
			return http.ErrUseLastResponse
		}
		return v.keep(next.Response)
	}
	return v
}

func signedIn(t *testing.T, portal *portaltest.Portal, name string) *visitor {
	t.Helper()
	v := newVisitor(t, portal.URL)
	v.submit(v.get("/sign-in"), http.StatusOK, "name", name, "password", portaltest.Password)
	return v
}

// send follows redirections, and returns the last reply.
func (v *visitor) send(method, path, contentType string, body []byte) *reply {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, v.origin+path, bytes.NewReader(body))
	if err != nil {
		v.t.Fatal(err)
	}
	if method != http.MethodGet {
		request.Header.Set("Content-Type", contentType)
		request.Header.Set("Origin", v.origin)
	}
	response, err := v.client.Do(request)
	if err != nil {
		v.t.Fatal(err)
	}
	defer response.Body.Close()
	if err := v.keep(response); err != nil {
		v.t.Fatal(err)
	}
	return v.replies[len(v.replies)-1]
}

func (v *visitor) keep(response *http.Response) error {
	body, err := io.ReadAll(response.Body)
	v.replies = append(v.replies, &reply{response.Request.Method, response.Request.URL.RequestURI(), response.StatusCode, response.Header, body})
	return err
}

func (v *visitor) get(path string) *reply {
	v.t.Helper()
	return v.send(http.MethodGet, path, "", nil)
}

func (v *visitor) expect(r *reply, status int) *reply {
	v.t.Helper()
	if r.status != status {
		v.t.Fatalf("%s %s: %d, want %d:\n%.3000s", r.method, r.path, r.status, status, r.text())
	}
	return r
}

// call uses the API, and returns the id in the answer if there is one. A body that is text or bytes is sent as it is.
func (v *visitor) call(method, path string, body any, status int) string {
	v.t.Helper()
	var data []byte
	switch body := body.(type) {
	case nil:
	case string:
		data = []byte(body)
	case []byte:
		data = body
	default:
		data, _ = json.Marshal(body) // a failure shows as a refusal
	}
	var answer struct{ ID string }
	_ = json.Unmarshal(v.expect(v.send(method, "/api/v1"+path, "application/json", data), status).body, &answer)
	return answer.ID
}

// submit posts the form of a page that has a control with the first name, with its own values
// but for those that are given, as names and values in turn. The value for a file input is the file's content.
func (v *visitor) submit(page *reply, status int, namesAndValues ...string) *reply {
	v.t.Helper()
	named := func(n *html.Node) bool { return attribute(n, "name") == namesAndValues[0] }
	forms := slices.DeleteFunc(elements(page.document(), "form"), func(form *html.Node) bool {
		return !slices.ContainsFunc(slices.Collect(form.Descendants()), named)
	})
	if len(forms) == 0 {
		v.t.Fatalf("%s has no control %q:\n%.3000s", page.path, namesAndValues[0], page.text())
	}
	values, files := presetValues(forms[0])
	for pair := range slices.Chunk(namesAndValues, 2) {
		values.Set(pair[0], pair[1])
	}
	var body bytes.Buffer
	parts := multipart.NewWriter(&body) // to memory, which does not fail
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			if files[name] {
				file, _ := parts.CreateFormFile(name, "file.yaml")
				_, _ = io.WriteString(file, value)
			} else {
				_ = parts.WriteField(name, value)
			}
		}
	}
	_ = parts.Close()
	action, _, _ := strings.Cut(cmp.Or(attribute(forms[0], "action"), page.path), "#")
	return v.expect(v.send(http.MethodPost, action, parts.FormDataContentType(), body.Bytes()), status)
}

func presetValues(form *html.Node) (values url.Values, files map[string]bool) {
	values, files = url.Values{}, map[string]bool{}
	for _, control := range elements(form, "input", "textarea", "select") {
		name, kind := attribute(control, "name"), attribute(control, "type")
		switch {
		case name == "" || has(control, "disabled") || (kind == "checkbox" || kind == "radio") && !has(control, "checked"):
		case kind == "file":
			files[name] = true
		case control.Data == "textarea":
			values.Add(name, textOf(control))
		case control.Data == "select":
			if options := elements(control, "option"); len(options) > 0 {
				chosen := slices.IndexFunc(options, func(option *html.Node) bool { return has(option, "selected") })
				values.Add(name, attribute(options[max(chosen, 0)], "value"))
			}
		default:
			values.Add(name, attribute(control, "value"))
		}
	}
	return values, files
}

func (r *reply) isPage() bool { return strings.HasPrefix(r.header.Get("Content-Type"), "text/html") }

func (r *reply) document() *html.Node {
	document, _ := html.Parse(bytes.NewReader(r.body)) // any text is some document
	return document
}

func (r *reply) text() string {
	if !r.isPage() {
		return string(r.body)
	}
	return textOf(r.document())
}

func elements(below *html.Node, tags ...string) (found []*html.Node) {
	for n := range below.Descendants() {
		if n.Type == html.ElementNode && slices.Contains(tags, n.Data) {
			found = append(found, n)
		}
	}
	return found
}

func has(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func textOf(below *html.Node) string {
	var text strings.Builder
	for n := range below.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}
