// Package secret masks the values of variables before they are printed. A value is masked for its name, its shape or
// its origin. Package diag knows the names and shapes; origin.go finds the origins.
package secret

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// Masker masks the values of a set of definitions. It is for one goroutine.
type Masker struct{ origins }

// New returns a Masker that knows which of the definitions are aliases, copies or sources of the secrets among them.
func New(definitions []flow.Definition) *Masker { return &Masker{findOrigins(definitions)} }

// ForHost returns a Masker for all the variables that a host sees. Its cost is linear in their size.
func ForHost(v flow.Variables) *Masker { return New(append(v.All(), v.Later()...)) }

// Written returns the value of d as it is written, with secrets masked.
func (m *Masker) Written(d flow.Definition) Value {
	written, _ := d.Written()
	return m.Mask(d, written)
}

// Mask masks v, which is the value of d or a merged form of it. For a rendered value, use Rendered.
func (m *Masker) Mask(d flow.Definition, v any) Value {
	pass := masking{Masker: m, aliased: m.file(d).aliased}
	masked := pass.value(d.Name, v, m.isSecret(d))
	return Value{masked, pass.changed}
}

// Rendered returns a variable's value with its templates filled in. All of it is masked if a secret went into it.
// isKnown is false if only a real run has the value.
func (m *Masker) Rendered(variables flow.Variables, name string) (rendered Value, isKnown bool) {
	v, from, isKnown := variables.Rendered(name)
	switch {
	case !isKnown:
		return Value{}, false
	case slices.ContainsFunc(from, m.HoldsSecret):
		return Value{diag.Masked, true}, true
	}
	pass := masking{Masker: m}
	masked := pass.value(name, v, m.isSecretName(name))
	return Value{masked, pass.changed}, true
}

// HoldsSecret reports whether a template that reads d may reveal a secret.
func (m *Masker) HoldsSecret(d flow.Definition) bool {
	written, _ := d.Written()
	if d.Origin == flow.AddHost && strings.Contains(Revealed(written).String(), "{{") {
		return true // What went into its value is no longer known.
	}
	return m.isSecret(d) || m.Mask(d, written).isMasked || hasSecretKey(written)
}

// hasSecretKey also finds a key whose value is only a reference, which is not masked.
func hasSecretKey(v any) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, hasSecretKey)
	case *value.Map:
		for key, inner := range v.All() {
			if isSecretEntry(v, key) || hasSecretKey(inner) {
				return true
			}
		}
	}
	return false
}

// isSecretEntry reports whether the value of key in m is a secret. It knows {name: DB_PASSWORD, value: ...} too.
func isSecretEntry(m *value.Map, key any) bool {
	textOf := func(key any) string {
		v, _ := m.Get(key)
		text, _ := value.AsText(v)
		return text
	}
	switch name, _ := value.AsText(key); name {
	case "key": // It is more often a name than a secret.
		const longestName = 24
		return len(textOf(key)) > longestName && !strings.ContainsAny(textOf(key), " {")
	case "value":
		return slices.ContainsFunc([]string{textOf("name"), textOf("key"), textOf("option")}, diag.IsSecretKey)
	case "data", "stringData":
		return textOf("kind") == "Secret"
	default:
		return diag.IsSecretKey(name)
	}
}

// reference matches a template that only names another variable, and so reveals nothing.
var reference = memo.Regexp(`^\{\{\s*[A-Za-z_][\w.]*\s*\}\}$`)

// masking is one pass over a value.
type masking struct {
	*Masker
	// aliased holds the scalars that the value's file shares with a secret through a YAML alias.
	aliased map[any]bool
	changed bool
}

func (p *masking) value(name string, v any, isSecret bool) any {
	text, isText := value.AsText(v)
	if _, isBool := v.(bool); isBool || v == nil || isText && (text == "" || reference().MatchString(text)) {
		return v
	}
	if !isSecret {
		switch v := v.(type) {
		case []any:
			return p.list(name, v)
		case *value.Map:
			return p.mapping(name, v)
		}
	}
	masked := diag.Masked
	if _, isVault := v.(value.Vault); !isSecret && !isVault && !p.aliased[v] {
		if masked = diag.MaskValue(name, text, p.isSecretName); p.copies.foundIn(masked) {
			masked = diag.Masked
		} else if masked == text {
			return v
		}
	}
	p.changed = true
	return masked
}

// list also knows a command line, in which a secret follows its option.
func (p *masking) list(name string, items []any) []any {
	masked, previous := make([]any, len(items)), ""
	for i, item := range items {
		text, _ := value.AsText(item)
		isOption := strings.HasPrefix(previous, "-") && !strings.ContainsAny(previous, "= ")
		isSecret := isOption && (diag.IsSecretKey(previous) || diag.Mask(previous+" "+text) != previous+" "+text)
		masked[i], previous = p.value(name, item, isSecret), text
	}
	return masked
}

func (p *masking) mapping(name string, m *value.Map) *value.Map {
	masked := new(value.Map)
	for key, inner := range m.All() {
		innerName, isText := value.AsText(key)
		isSecret := isSecretEntry(m, key)
		if shown := diag.Mask(innerName); isText && shown != innerName {
			key, p.changed = shown, true
		}
		if diag.NamesIdentifier(name) { // As in a table of checksums by version.
			innerName = name
		}
		masked.Set(key, p.value(innerName, inner, isSecret))
	}
	return masked
}
