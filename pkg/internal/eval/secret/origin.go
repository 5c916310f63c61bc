package secret

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// origins knows the secrets that have an ordinary name and shape.
type origins struct {
	// sources holds the variables that a secret takes its value from, as x in `password: "{{ x }}"`.
	sources map[string]bool
	// copies holds the texts of the secrets, which other values may repeat.
	copies textSet
	files  map[*source.File]fileOrigins
}

func findOrigins(definitions []flow.Definition) origins {
	o := origins{sources: map[string]bool{}, copies: newTextSet(), files: map[*source.File]fileOrigins{}}
	byName := map[string][]flow.Definition{}
	for _, d := range definitions {
		byName[d.Name] = append(byName[d.Name], d)
	}
	for queue := slices.Clone(definitions); len(queue) > 0; queue = queue[1:] {
		written, _ := queue[0].Written()
		eachSecretText(written, o.isSecretName(queue[0].Name), func(text string) {
			if len(text) >= shortestCopy && !jinja.IsTemplated(text) {
				o.copies.add(text)
			}
			for _, name := range variablesOutput(text) {
				if !o.isSecretName(name) {
					o.sources[name], queue = true, append(queue, byName[name]...)
				}
			}
		})
	}
	return o
}

func (o origins) isSecretName(name string) bool { return o.sources[name] || diag.IsSecretKey(name) }

// isSecret reports whether the whole value of d is a secret.
func (o origins) isSecret(d flow.Definition) bool {
	return o.isSecretName(d.Name) || isInSecretFile(d) || o.file(d).unlogged[d.Span().From().Line]
}

// eachSecretText yields the texts in v that stand directly under a secret's name, or in a list there.
func eachSecretText(v any, isSecret bool, yield func(string)) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			eachSecretText(item, isSecret, yield)
		}
	case *value.Map:
		for key, inner := range v.All() {
			text, _ := value.AsText(inner)
			eachSecretText(inner, isSecretEntry(v, key) || isSecret && reference().MatchString(text), yield)
		}
	default:
		if text, isText := value.AsText(v); isText && isSecret {
			yield(text)
		}
	}
}

// variablesOutput returns the variables whose value a template may consist of. A variable that is only a part of a
// longer text, a key or an argument is left out.
func variablesOutput(text string) (names []string) {
	if !strings.HasPrefix(text, "{{") {
		return nil
	}
	template, err := jinja.ParseTemplate(strings.TrimSpace(text))
	if err != nil {
		return nil
	}
	var visit func(jinja.Node)
	visit = func(n jinja.Node) {
		switch n := n.(type) {
		case *jinja.Name:
			if !playbook.IsBuiltIn(n.Name) && n.Name != "item" {
				names = append(names, n.Name)
			}
		case *jinja.Attr:
			if visit(n.X); jinja.HoldsVariables(n.X) {
				names = append(names, n.Name)
			}
		case *jinja.Index:
			visit(n.X)
		case *jinja.Cond:
			visit(n.Then)
			visit(n.Else)
		case *jinja.Binary:
			visit(n.X)
			visit(n.Y)
		case *jinja.Filter:
			if visit(n.X); len(n.Args) > 0 && (n.Name == "default" || n.Name == "d") {
				visit(n.Args[0])
			}
		}
	}
	visit(template.SoleExpr())
	return names
}

var (
	secretFile = memo.Regexp(`(?i)(^|[._-])(vault(ed)?|secrets?|credentials?|creds|passwords?|private|sops)([._-]|$)`)
	// secretOwner is stricter, since a group or a host such as vault_servers is not a secret.
	secretOwner = memo.Regexp(`(?i)^(vault|secrets?|credentials|passwords)(\.\w+)?$`)
)

// isInSecretFile reports whether d is in a file such as group_vars/all/vault.yml or secrets/db.yml.
func isInSecretFile(d flow.Definition) bool {
	return isSecretPath(d.Span().Path(), d.Origin == flow.VarsFiles || d.Origin == flow.IncludeVars)
}

// isSecretPath is isInSecretFile for a path. The folder counts only for a file that code loads by its path.
func isSecretPath(path string, isLoaded bool) bool {
	parts := strings.Split(filepath.ToSlash(path), "/")
	for i, part := range slices.Backward(parts[:len(parts)-1]) {
		if part == inventory.GroupVarsDir || part == inventory.HostVarsDir {
			return secretOwner().MatchString(parts[i+1]) || slices.ContainsFunc(parts[i+2:], secretFile().MatchString)
		}
	}
	return secretFile().MatchString(parts[len(parts)-1]) ||
		isLoaded && len(parts) > 1 && secretOwner().MatchString(parts[len(parts)-2])
}

// fileOrigins is what the structure of a YAML file says about its values.
type fileOrigins struct {
	// aliased holds the scalars that an alias repeats both under a secret's name and elsewhere.
	aliased map[any]bool
	// unlogged holds the lines of the keys and values in tasks, blocks and plays that have no_log.
	unlogged map[int]bool
}

func (o origins) file(d flow.Definition) fileOrigins {
	file := d.Span().File
	found, isKnown := o.files[file]
	if !isKnown && file != nil && (strings.Contains(file.Text, "&") || strings.Contains(file.Text, "no_log")) {
		found = fileOrigins{aliased: map[any]bool{}, unlogged: map[int]bool{}}
		root, _ := yamlsrc.ParseOnce(file) // An INI file has neither.
		found.walk(root, position{}, map[visit]bool{})
	}
	o.files[file] = found
	return found
}

// position says what encloses a node.
type position struct{ inSecret, inNoLog bool }

type visit struct {
	node *yamlsrc.Node
	position
}

func (f fileOrigins) walk(n *yamlsrc.Node, at position, seen map[visit]bool) {
	if n == nil || seen[visit{n, at}] {
		return
	}
	seen[visit{n, at}] = true
	isRepeated := seen[visit{n, position{!at.inSecret, false}}] || seen[visit{n, position{!at.inSecret, true}}]
	if n.Kind == yamlsrc.Scalar && isRepeated {
		f.aliased[n.Value()] = true
	}
	if noLog := n.Get("no_log"); noLog != nil && noLog.Value() != false {
		at.inNoLog = true
	}
	for _, item := range n.Items {
		f.walk(item, at, seen)
	}
	for _, pair := range n.Pairs {
		if at.inNoLog {
			f.unlogged[pair.Key.Span().From().Line], f.unlogged[pair.Value.Span().From().Line] = true, true
		}
		switch pair.Key.Text {
		case "hosts", "children", "vars": // In an inventory, a group or a host such as vault_1 is not a secret.
			f.walkNames(pair, at.inNoLog, seen)
		default:
			f.walk(pair.Value, position{at.inSecret || diag.IsSecretKey(pair.Key.Text), at.inNoLog}, seen)
		}
	}
}

// walkNames walks a group's vars, hosts or children.
func (f fileOrigins) walkNames(section yamlsrc.Pair, inNoLog bool, seen map[visit]bool) {
	bodies := section.Value.Children()
	if section.Key.Text == "vars" {
		bodies = []*yamlsrc.Node{section.Value}
	}
	for _, body := range bodies {
		f.walk(body, position{inNoLog: inNoLog}, seen)
	}
}
