package kubernetes

import (
	"crypto/sha256"
	"encoding/base32"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// maxName leaves room for what a CronJob or a StatefulSet appends to its name in a label of 63.
const maxName = 52

// CheckNamespace returns a fault.Invalid if a namespace cannot have that name.
func CheckNamespace(name string) error {
	if !isLabel(name) {
		return invalid("%q cannot be a namespace. Use up to 63 small letters, digits and hyphens.", name)
	}
	return nil
}

// slug makes of any text a name of up to limit characters that is valid for every kind.
func slug(text string, limit int) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words, "-")
	if name == "" || name[0] <= '9' {
		name = "x" + name
	}
	return strings.TrimRight(name[:min(len(name), limit)], "-")
}

// digest returns 50 bits of a hash of the parts, in characters that suit any name.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:10])[:10])
}

// newName returns the name for a node's object, or for one that it has in a further role. For a service
// it depends on nothing else, so that it survives every change. A preview gets plain names where it can.
func (t *translator) newName(node, role string) string {
	if t.service.ID == "" {
		if name := slug(node+" "+role, maxName); !t.names[name] {
			t.names[name] = true
			return name
		}
	}
	suffix := "-" + digest(t.service.ID, node, role)
	return slug(node+" "+role, maxName-len(suffix)) + suffix
}

// validName returns the name that a template gives an object, or the nearest that its kind allows.
func validName(manifest fields, name string) string {
	var valid bool
	switch kind := kindOf(manifest); {
	case kind == kindService:
		valid = len(validation.IsDNS1035Label(name)) == 0
	case kind == kindNamespace:
		valid = isLabel(name)
	case strings.HasSuffix(kind, "."+rbacGroup):
		valid = strings.Trim(name, ".") != "" && !strings.ContainsAny(name, "/%")
	default:
		valid = len(validation.IsDNS1123Subdomain(name)) == 0
	}
	if valid {
		return name
	}
	return slug(name, maxName)
}

// variableName makes the name of an environment variable of any text.
func variableName(text string) string {
	return strings.ToUpper(strings.ReplaceAll(slug(text, maxName), "-", "_"))
}

// isLabel reports whether a name is one part of a host name, as that of a container or a namespace must be.
func isLabel(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }
