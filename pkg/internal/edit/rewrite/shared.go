package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// position is where a scalar stands: in the value of a key, alone or in a list, or as a key inside that value.
type position struct {
	// under is nil at the top of the file.
	under *yamlsrc.Node
	isKey bool
}

func (p position) key() string {
	if p.under == nil {
		return ""
	}
	return p.under.Text
}

// sharedByAlias returns the places whose text a YAML alias also puts where it is not known to be the name.
// A lookup or a test is never among them, since it means the same wherever it stands.
func sharedByAlias(places []Place) []diag.Related {
	var shared []diag.Related
	repeated := map[*source.File]map[*yamlsrc.Node][]position{}
	for _, place := range places {
		file := place.Span.File
		if file == nil || place.Span.IsName() || !place.Kind.Spells() || isInExpression(place) {
			continue
		}
		if _, ok := repeated[file]; !ok {
			repeated[file] = repeatedScalars(file)
		}
		for scalar, positions := range repeated[file] {
			if !holds(scalar.Span(), place.Span) {
				continue
			}
			isOther := func(p position) bool {
				return !slices.ContainsFunc(places,
					func(same Place) bool { return same.Span == place.Span && explains(same, p) })
			}
			if i := slices.IndexFunc(positions, isOther); i >= 0 {
				message := fmt.Sprintf(
					"through a YAML anchor, this text also stands under %q, where it may not mean the name",
					positions[i].key(),
				)
				shared = append(shared, diag.Related{Span: place.Span, Message: message})
			}
		}
	}
	return shared
}

// SharedByVariable returns the places whose variable is also read as something else.
func SharedByVariable(places []Place) (shared []diag.Related) {
	for _, place := range places {
		if at := place.SharedWith; at.File != nil {
			message := fmt.Sprintf("this variable is also read as something other than the name, at %s",
				at.Place(filepath.Dir(place.Span.Path())))
			shared = append(shared, diag.Related{Span: place.Span, Message: message})
		}
	}
	return shared
}

func holds(outer, inner source.Span) bool {
	return outer.Start <= inner.Start && inner.End <= outer.End
}

func isInExpression(place Place) bool {
	return place.Kind == CommandPlace && !followsAnchor(place.Span) ||
		place.Kind == UsedPlace && place.Use.Kind != playbook.Term && place.Use.Kind != playbook.Delegate
}

// followsAnchor reports whether a word is an anchored value, such as a variable of a CI job, and not part of a command.
func followsAnchor(at source.Span) bool {
	return afterAnchor().MatchString(at.File.Text[at.File.Line(at.From().Line).Start:at.Start])
}

var afterAnchor = memo.Regexp(`&[\w-]+\s+['"]?$`)

// explains reports whether a place accounts for the use of its text at a position.
func explains(place Place, p position) bool {
	key := p.key()
	switch {
	case p.isKey:
		return (place.Inventory != nil || place.Kind == ScenarioPlace) &&
			slices.Contains([]string{"", "children", "hosts", "group_vars"}, key)
	case place.Variable != "":
		return key == place.Variable
	case place.Kind == HeldPlace:
		return key == "loop" || strings.HasPrefix(key, "with_")
	case place.Kind == UsedPlace:
		return slices.Contains([]string{"hosts", "delegate_to", "with_inventory_hostnames"}, key)
	case place.Kind == MadePlace, place.Kind == ScenarioPlace:
		return slices.Contains(playbook.GroupArgs, key) || slices.Contains([]string{"key", "parents", "children"}, key)
	}
	return place.Kind == SettingPlace
}

// repeatedScalars returns the scalars of a file that stand under keys of more than one name.
func repeatedScalars(file *source.File) map[*yamlsrc.Node][]position {
	if !strings.Contains(file.Text, "&") || !strings.Contains(file.Text, "*") {
		return nil
	}
	type visit struct {
		node  *yamlsrc.Node
		key   string
		isKey bool
	}
	seen, positions := map[visit]bool{}, map[*yamlsrc.Node][]position{}
	var walk func(n *yamlsrc.Node, at position)
	walk = func(n *yamlsrc.Node, at position) {
		if n == nil || seen[visit{n, at.key(), at.isKey}] {
			return
		}
		seen[visit{n, at.key(), at.isKey}] = true
		if n.Kind == yamlsrc.Scalar {
			positions[n] = append(positions[n], at)
		}
		for _, item := range n.Items {
			walk(item, at)
		}
		for _, pair := range n.Pairs {
			walk(pair.Key, position{at.under, true})
			walk(pair.Value, position{pair.Key, false})
		}
	}
	root, _ := yamlsrc.Parse(file)
	walk(root, position{})
	for n, all := range positions {
		if len(all) == 1 {
			delete(positions, n)
		}
	}
	return positions
}
