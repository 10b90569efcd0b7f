package catalog

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"libretto/internal/tosca"
)

// A Listing is how a version presents itself in the catalog. It comes from the template's metadata.
type Listing struct {
	Name     string `json:"name"`
	Summary  string `json:"summary"`
	Category string `json:"category"`
	Tag      string `json:"tag,omitempty" doc:"A short label, such as beta."`
	Icon     string `json:"icon,omitempty" doc:"The name of a built-in icon."`
	Image    string `json:"image,omitempty" doc:"The path of the version's own icon among its files."`
	Keywords string `json:"keywords,omitempty"`
	Order    *int   `json:"order,omitempty" doc:"Items with an order come first, the lowest before the others."`
}

func (l Listing) rank() int {
	if l.Order == nil {
		return math.MaxInt
	}
	return *l.Order
}

// MaxName is the number of characters in the name under which an item is listed.
const MaxName = 120

func listingOf(name string, b tosca.Bundle, t *tosca.Template) Listing {
	text := func(key string) string { return t.Metadata.Get(key).Text() }
	keywords := []string{text("template_name"), text("keywords")}
	for _, keyword := range t.Metadata.Get("keywords").List() {
		keywords = append(keywords, keyword.Text())
	}
	l := Listing{
		Name:     oneLine(name, MaxName),
		Summary:  oneLine(cmp.Or(text("summary"), firstParagraph(descriptionOf(t))), 240),
		Category: oneLine(cmp.Or(text("category"), guessCategory(t)), 40),
		Tag:      oneLine(text("tag"), 24),
		Keywords: oneLine(strings.Join(keywords, " "), 400),
	}
	if order, err := strconv.Atoi(text("order")); err == nil {
		l.Order = &order
	}
	if image := IconPath(b, t); b.Files[image] != nil {
		l.Image = image
	} else if image == "" {
		l.Icon = oneLine(text("icon"), 40)
	}
	return l
}

// NameOf returns the name that a template gives itself, or "".
func NameOf(t *tosca.Template) string {
	return strings.TrimSpace(cmp.Or(t.Metadata.Get("display_name").Text(), t.Metadata.Get("template_name").Text()))
}

// IconPath returns where in the bundle the template's icon would be, or "" if it names no image.
func IconPath(b tosca.Bundle, t *tosca.Template) string {
	icon := t.Metadata.Get("icon").Text()
	if imageType(icon) == "" {
		return ""
	}
	return path.Join(path.Dir(b.Entry), icon)
}

// imageType returns the media type of an icon file, or "" if such a file cannot be an icon.
func imageType(name string) string {
	return map[string]string{
		".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif",
		".webp": "image/webp", ".svg": "image/svg+xml",
	}[strings.ToLower(path.Ext(name))]
}

// IsAddOn reports whether a template is one of the IM Dashboard's add-ons: a
// fragment that extends another template, or a link to such a pair.
func IsAddOn(t *tosca.Template) bool {
	return t.Metadata.Get("parents").Present() || t.Metadata.Get("link").Get("parent").Present()
}

func descriptionOf(t *tosca.Template) string {
	return strings.TrimSpace(cmp.Or(t.Description, t.TopologyDescription))
}

// guessCategory goes by the most telling kind of node in the template.
func guessCategory(t *tosca.Template) string {
	for _, guess := range [][2]string{
		{"tosca.nodes.Container.Application", "Containers"},
		{"tosca.nodes.WebApplication", "Applications"},
		{"tosca.nodes.DBMS", "Data"},
		{"tosca.nodes.Database", "Data"},
		{"tosca.nodes.SoftwareComponent", "Applications"},
		{"tosca.nodes.Compute", "Compute"},
		{"tosca.nodes.Abstract.Storage", "Data"},
		{"tosca.nodes.network.Network", "Network"},
	} {
		if slices.ContainsFunc(t.Nodes.Values(), func(n *tosca.Node) bool { return n.Type.Is(guess[0]) }) {
			return guess[1]
		}
	}
	return "Other"
}

// oneLine collapses white space, and cuts text that is longer than most characters.
func oneLine(text string, most int) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > most {
		return strings.TrimSpace(string(line[:most-1])) + "…"
	}
	return string(line)
}

// MaxSlug is the length that an item's slug may have.
const MaxSlug = 64

// Slugify makes a slug of a name. The result may be empty.
func Slugify(name string) string {
	words := strings.FieldsFunc(fold(name), func(r rune) bool { return !isSlugLetter(r) })
	slug := strings.Join(words, "-")
	return strings.TrimRight(slug[:min(len(slug), MaxSlug)], "-")
}

func isSlugLetter(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }

func validSlug(slug string) bool {
	return slug != "" && len(slug) <= MaxSlug && isSlugLetter(rune(slug[0])) &&
		!strings.ContainsFunc(slug, func(r rune) bool { return !isSlugLetter(r) && r != '-' && r != '_' })
}

// fold drops case and accents.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}
