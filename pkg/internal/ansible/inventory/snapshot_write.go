package inventory

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// Snapshot is the groups and hosts of an inventory, without any variable.
type Snapshot struct{ groups map[string]snapshotGroup }

type snapshotGroup struct{ hosts, children []string }

// ParseSnapshot reads the JSON that ansible-inventory --list or an inventory script prints.
func ParseSnapshot(f *source.File) (*Snapshot, error) {
	root, err := yamlsrc.Parse(f)
	if syntax, ok := errors.AsType[*yamlsrc.Error](err); ok {
		return nil, fmt.Errorf("the input is not JSON: %s", describe(syntax.Span, syntax.Message))
	}
	if !root.IsMap() || !root.IsJSON() {
		return nil, errors.New("the input is not the JSON object that ansible-inventory --list prints")
	}
	s := &Snapshot{groups: map[string]snapshotGroup{}}
	for _, pair := range root.Pairs {
		if pair.Key.Text == metaKey {
			continue
		}
		parts, isValid := splitListedGroup(pair)
		hosts, hostsAreText := textsIn(parts.hosts)
		children, childrenAreText := textsIn(parts.children)
		if !isValid || !hostsAreText || !childrenAreText || pair.Key.Text == "" {
			return nil, errors.New(describe(pair.Key.Span(),
				fmt.Sprintf("group %s does not have lists of names for its hosts and children", quote(pair.Key.Text))))
		}
		s.groups[pair.Key.Text] = snapshotGroup{hosts, children}
	}
	return s, nil
}

func textsIn(list *yamlsrc.Node) (texts []string, ok bool) {
	for _, name := range listedNames(list) {
		if !name.IsString() || name.Text == "" {
			return nil, false
		}
		texts = append(texts, name.Text)
	}
	return texts, true
}

// HasHosts reports whether any group has a host.
func (s *Snapshot) HasHosts() bool {
	for _, g := range s.groups {
		if len(g.hosts) > 0 {
			return true
		}
	}
	return false
}

// Write writes s in the format of ansible-inventory --list. Hosts and children keep their order, which patterns use.
func (s *Snapshot) Write(w io.Writer) error {
	out := newJSONWriter(w)
	list := func(key string, names []string) {
		out.key(key)
		out.open('[')
		for _, name := range names {
			out.item()
			out.text(name)
		}
		out.close(']')
	}
	out.open('{')
	out.key(metaKey)
	out.open('{')
	out.key(hostVarsKey)
	writeVars(out, nil)
	out.close('}')
	for _, name := range slices.Sorted(maps.Keys(s.groups)) {
		g := s.groups[name]
		out.key(name)
		out.open('{')
		if len(g.children) > 0 {
			list(childrenKey, g.children)
		}
		if len(g.hosts) > 0 || len(g.children) == 0 { // Ansible takes a group with no key for a host.
			list(hostsKey, g.hosts)
		}
		out.close('}')
	}
	out.close('}')
	return out.finish()
}
