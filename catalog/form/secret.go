package form

import (
	"slices"
	"strings"

	"libretto/internal/tosca"
)

// Mask stands in for a secret wherever values are shown.
const Mask = "********"

// markedSecret decides for an input or a property: its hints come first, then its name.
func markedSecret(def *tosca.Property, control string) bool {
	if secret, given := flag(def.Metadata.Get(HintSecret)); given {
		return secret
	}
	if control == password {
		return true
	}
	parts := words(def.Name)
	switch def.Base() {
	case tosca.BooleanBase:
		return false
	case tosca.IntegerBase, tosca.FloatBase, tosca.ScalarBase, tosca.TimestampBase:
		// Such as token_lifetime or password_length: about a secret, not one.
		return len(parts) > 0 && parts[len(parts)-1] != "tokens" && saysSecret(parts[len(parts)-1:])
	}
	return !isCredential(def.Type) && def.Name != "token_type" && saysSecret(parts)
}

func saysSecret(parts []string) bool {
	whole := strings.Join(parts, "")
	for _, phrase := range []string{"password", "passwd", "passphrase", "privatekey", "privkey", "secretkey", "apikey", "cryptkey", "encryptionkey"} {
		if strings.Contains(whole, phrase) {
			return true
		}
	}
	return slices.ContainsFunc(parts, func(word string) bool {
		word = strings.TrimRight(word, "0123456789")
		singular := strings.TrimSuffix(word, "s")
		return word == "pass" || word == "pw" || strings.HasSuffix(word, "pwd") ||
			strings.HasSuffix(singular, "secret") || strings.HasSuffix(singular, "token")
	})
}

func isCredential(t *tosca.Type) bool { return t.Is("tosca.datatypes.Credential") }

// isToken reports whether def is a Credential's token.
func isToken(t *tosca.Type, def *tosca.Property) bool {
	secret, given := flag(def.Metadata.Get(HintSecret))
	return isCredential(t) && def.Name == "token" && (secret || !given)
}

// Secrets returns the names of the inputs that are a secret or have one inside.
func (f *Form) Secrets() []string {
	var names []string
	for _, field := range f.Fields {
		if field.holdsSecret {
			names = append(names, field.Name)
		}
	}
	return names
}

// WrittenSecrets returns the names of the inputs for which the template itself
// holds a secret, as a default or in a preset.
func (f *Form) WrittenSecrets() []string {
	return slices.DeleteFunc(f.Secrets(), func(name string) bool {
		field := f.Field(name)
		inPreset := func(p *Preset) bool { return field.hasSecretIn(p.Values[name]) }
		return !field.hasSecretIn(field.Default) && !slices.ContainsFunc(f.Presets, inPreset)
	})
}

// hasSecretIn reports whether a value of the field has a secret that is not empty.
func (f *Field) hasSecretIn(v any) bool {
	if f.Nested() {
		return slices.ContainsFunc(f.parts(v), func(p part) bool { return p.field.hasSecretIn(p.value) })
	}
	return f.Secret && v != nil && v != ""
}

// HoldsSecret reports whether a part of the inputs is a secret, is inside one
// or has one inside it. The path is an input's name, then keys and positions.
func (f *Form) HoldsSecret(path []string) bool {
	field := f.root
	for _, part := range path {
		if field = field.inside(part); field == nil || field.Secret {
			return field != nil
		}
	}
	return field.holdsSecret
}

// IsSecret reports whether an input or a property is a secret or has one
// inside it. For a template's inputs ask its Form, which knows more hints.
func IsSecret(def *tosca.Property) bool {
	unfixed := *def
	unfixed.Value = nil
	return newBuilder().root([]*tosca.Property{&unfixed}).Fields[0].holdsSecret
}

// HasSecret reports whether a value of a property is a secret or has one inside it.
// Unlike IsSecret it looks only at the parts that the value has, and makes no fields.
func HasSecret(def *tosca.Property, v any) bool {
	if _, pending := v.(tosca.Pending); pending || def == nil || v == nil {
		return false
	}
	return markedSecret(def, def.Metadata.Get(HintControl).Text()) || hasSecretPart(&def.Schema, v)
}

func hasSecretPart(s *tosca.Schema, v any) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, func(entry any) bool { return hasSecretPart(s.Entries(), entry) })
	case map[string]any:
		for name, part := range v {
			if s.Base() == tosca.ComplexBase {
				if def := s.Type.Properties.Get(name); def != nil && (isToken(s.Type, def) || HasSecret(def, part)) {
					return true
				}
			} else if hasSecretPart(s.Entries(), part) {
				return true
			}
		}
	}
	return false
}

// Masked returns the values with Mask in place of each secret, at any depth.
func (f *Form) Masked(values map[string]any) map[string]any {
	masked := overlay(values)
	for _, field := range f.Fields {
		if v, given := values[field.Name]; given {
			masked[field.Name] = field.Masked(v)
		}
	}
	return masked
}

// Split separates values for storage. public is masked, and safe to show.
// secrets has the whole value of each input with a secret in it, and is to be
// encrypted. Join undoes it.
func (f *Form) Split(values map[string]any) (public, secrets map[string]any) {
	secrets = map[string]any{}
	for _, name := range f.Secrets() {
		if v, given := values[name]; given {
			secrets[name] = v
		}
	}
	return f.Masked(values), secrets
}

// Join returns the values from which Split made public and secrets.
func Join(public, secrets map[string]any) map[string]any { return overlay(public, secrets) }

// Masked returns a value of the field with Mask in place of each secret.
func (f *Field) Masked(v any) any {
	if f == nil || !f.holdsSecret || v == nil {
		return v
	}
	if f.Secret {
		return Mask
	}
	switch v := v.(type) {
	case []any:
		masked := make([]any, len(v))
		for i, entry := range v {
			masked[i] = f.inside(i).Masked(entry)
		}
		return masked
	case map[string]any:
		masked := make(map[string]any, len(v))
		for key, entry := range v {
			masked[key] = f.inside(key).Masked(entry)
		}
		return masked
	}
	return Mask
}
