package kubernetes

import (
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// settle finds a safe place for each hidden and computed value of a node. Afterwards only the values
// of a Secret are still hidden.
func (t *translator) settle(p *part) {
	if !p.marked || p.role == podTemplate {
		return
	}
	manifest := p.main.Manifest
	for _, container := range containersOf(manifest) {
		t.settleContainer(p, container)
	}
	for _, key := range slices.Sorted(maps.Keys(manifest)) {
		values, _ := manifest[key].(fields)
		if kindOf(manifest) != kindSecret || key != "data" && key != "stringData" {
			manifest[key] = t.uncover(p, manifest[key], key)
			continue
		}
		for name, v := range values {
			if text, ok := v.(computed); ok {
				values[name] = string(text)
			}
		}
	}
}

// settleContainer deals with the places where Kubernetes expands $(NAME). There a secret becomes a
// reference to a Secret, and a user's text gets its dollar signs doubled.
func (t *translator) settleContainer(p *part, container fields) {
	name := field[string](container, "name")
	for i, variable := range items(container, "env") {
		switch v := variable["value"].(type) {
		case computed:
			variable["value"] = escape(v)
		case hidden:
			delete(variable, "value")
			variable["valueFrom"] = t.keep(p, name+".env."+strconv.Itoa(i), v)
			// A list that is secret as a whole still has to name its variables.
			if key, ok := variable["name"].(hidden); ok {
				variable["name"] = key.value
			}
		}
	}
	for _, key := range []string{"command", "args"} {
		words := field[[]any](container, key)
		for i, word := range words {
			switch v := word.(type) {
			case computed:
				words[i] = escape(v)
			case hidden:
				variable := "LIBRETTO_" + strings.ToUpper(key) + "_" + strconv.Itoa(i)
				add(container, "env", fields{"name": variable, "valueFrom": t.keep(p, name+"."+key+"."+strconv.Itoa(i), v)})
				words[i] = "$(" + variable + ")"
			}
		}
	}
	for _, probe := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		words := field[[]any](container, probe, "exec", "command")
		for i, word := range words {
			if v, ok := word.(computed); ok {
				words[i] = escape(v)
			}
		}
	}
	for _, mount := range items(container, "volumeMounts") {
		if v, ok := mount["subPathExpr"].(computed); ok {
			mount["subPathExpr"] = escape(v)
		}
	}
}

func escape(text computed) string { return strings.ReplaceAll(string(text), "$", "$$") }

// keep puts a value in the workload's own Secret, and returns the reference to it.
func (t *translator) keep(p *part, key string, v hidden) fields {
	if p.secret == nil {
		p.secret = p.sibling(kindSecret, t.newName(p.ID, "secrets"))
		p.main.Reads = append(p.main.Reads, idOf(p.secret.Manifest))
	}
	ensure(p.secret.Manifest, "stringData")[key] = v
	return fields{"secretKeyRef": fields{"name": nameOf(p.secret.Manifest), "key": key}}
}

// uncover returns v with no marks in it. A secret has no safe place here, so it is reported and masked.
func (t *translator) uncover(p *part, v any, path string) any {
	switch v := v.(type) {
	case computed:
		return string(v)
	case hidden:
		t.gaps.Add(target.Unrealisable, p.ID, "Its %s is made from a secret. A secret can only go into a Secret, or a container's variables and arguments.", path)
		return plan.Mask
	case fields:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			v[key] = t.uncover(p, v[key], path+"."+key)
		}
	case []any:
		for i := range v {
			v[i] = t.uncover(p, v[i], path+"."+strconv.Itoa(i))
		}
	}
	return v
}

// masked returns a Secret as a preview shows it. Its masks go under data, where they are no valid
// Base64: a cluster then refuses the download until they are replaced, and takes none for a password.
func masked(manifest fields) fields {
	shown := maps.Clone(manifest)
	delete(shown, "data")
	delete(shown, "stringData")
	for _, section := range []string{"data", "stringData"} {
		for key, v := range find(manifest, section) {
			if _, secret := v.(hidden); secret {
				ensure(shown, "data")[key] = plan.Mask
			} else {
				ensure(shown, section)[key] = v
			}
		}
	}
	return shown
}

// encodeSecret gives a Secret its real values, all under data. Server-side apply cannot prune or compare stringData.
func encodeSecret(manifest fields) {
	for _, section := range []string{"data", "stringData"} {
		for key, v := range find(manifest, section) {
			if secret, ok := v.(hidden); ok {
				v = secret.value
			}
			if section == "stringData" {
				v = base64.StdEncoding.EncodeToString([]byte(tosca.Format(v)))
			}
			ensure(manifest, "data")[key] = v
		}
	}
	delete(manifest, "stringData")
}
