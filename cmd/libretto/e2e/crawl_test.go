package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxVariants is how many addresses are followed that differ only in the values of their query.
const maxVariants = 6

// crawl gets all that the links of the pages lead to, so that a new page is covered without being named.
func (v *visitor) crawl(queue ...string) {
	v.t.Helper()
	seen, variants := map[string]bool{}, map[string]int{}
	for ; len(queue) > 0; queue = queue[1:] {
		address, err := url.Parse(queue[0])
		if err != nil {
			v.t.Fatal(err)
		}
		path, shape := address.RequestURI(), fmt.Sprint(address.Path, slices.Sorted(maps.Keys(address.Query())), address.Query().Get("kind"))
		if source, isType := strings.CutPrefix(address.Path, "/library/types/"); isType {
			shape, _, _ = strings.Cut(source, "/") // a profile has hundreds
		}
		if seen[path] || variants[shape] == maxVariants || strings.HasPrefix(path, "/static/") {
			continue
		}
		seen[path] = true
		variants[shape]++
		page := v.get(path)
		if page.status >= http.StatusInternalServerError {
			v.t.Errorf("%s: %d %s", path, page.status, page.text())
		}
		if !page.isPage() {
			continue
		}
		for n := range page.document().Descendants() {
			for _, a := range n.Attr {
				if strings.HasPrefix(a.Val, "?") && a.Key == "href" {
					queue = append(queue, address.EscapedPath()+a.Val)
				} else if a.Key == "data-go" { // from one panel of the inspector to another
					queue = append(queue, address.EscapedPath()+"?"+a.Val)
				} else if isLocal(a.Val) && slices.Contains([]string{"href", "src", "hx-get"}, a.Key) {
					queue = append(queue, a.Val)
				}
			}
		}
	}
}

func isLocal(link string) bool { return strings.HasPrefix(link, "/") && !strings.HasPrefix(link, "//") }

// walkAPI gets every operation of the OpenAPI document that can be got, and returns those that have never answered the visitor with 200.
// A parameter takes the values given under its name, or else the keys of the list at the path before it.
func (v *visitor) walkAPI(given map[string][]string) (missed []string) {
	v.t.Helper()
	var document struct {
		Paths map[string]struct {
			Get *struct {
				Parameters []struct {
					Name, In string
					Required bool
				}
			}
		}
	}
	if err := json.Unmarshal(v.get("/api/v1/openapi.json").body, &document); err != nil {
		v.t.Fatal(err)
	}
	for pattern, operations := range document.Paths {
		if operations.Get == nil {
			continue
		}
		query := url.Values{}
		for _, p := range operations.Get.Parameters {
			if p.In == "query" && p.Required {
				query[p.Name] = given[p.Name]
			}
		}
		for _, path := range v.fill(pattern, given) {
			v.get(path + "?" + query.Encode())
		}
		matches := regexp.MustCompile("^" + regexp.MustCompile(`{\w+}`).ReplaceAllString(pattern, "[^/]+") + `(\?|$)`).MatchString
		if !slices.ContainsFunc(v.replies, func(r *reply) bool { return r.method == http.MethodGet && r.status == http.StatusOK && matches(r.path) }) {
			missed = append(missed, pattern)
		}
	}
	return missed
}

func (v *visitor) fill(pattern string, given map[string][]string) (paths []string) {
	before, rest, open := strings.Cut(pattern, "/{")
	if !open {
		return []string{pattern}
	}
	name, after, _ := strings.Cut(rest, "}")
	values := given[name]
	if values == nil {
		values = keysOf(gjson.ParseBytes(v.get(before).body))
	}
	for _, value := range values {
		paths = append(paths, v.fill(before+"/"+url.PathEscape(value)+after, given)...)
	}
	return paths
}

// keysOf takes a list, or an object with lists in it.
func keysOf(answer gjson.Result) (keys []string) {
	for _, part := range answer.ForEach {
		if part.IsArray() {
			keys = append(keys, keysOf(part)...)
		} else if key := cmp.Or(part.Get("slug").String(), part.Get("id").String(), part.Get("number").String(), part.Get("name").String()); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}
