package rewrite

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Rename renames a group in one inventory: headers, :children, :vars, YAML, TOML and JSON keys, its own
// group_vars files and folders, and the uses in its own variables. The new name may be there already as an
// empty group. It offers no fix if the group cannot be renamed completely.
func (i *Inventories) Rename(inv *project.Inventory, old, new string) diag.Offer {
	var c Change
	c.Add(i.placesIn(inv, old), new)
	return c.whole()
}

// makeRoom prepares an inventory for a group's new name. It returns the mentions of the group that it removes.
func (c *Change) makeRoom(inv *project.Inventory, old, new string) []source.Span {
	for _, f := range inv.AsRead.Findings {
		if f.Rule == inventory.RuleDuplicateKey && f.Name == old {
			c.block(f.Span, "the key is given twice")
		}
	}
	group, other := inv.Group(inv.GroupName(old)), inv.Group(inv.GroupName(new))
	if other == nil || other == group {
		return nil
	}
	return c.merge(group, other)
}

func (c *Change) inSource(place Place, new string) {
	switch at, inv := place.Span, place.Inventory; {
	case place.Group && inv.GroupName(at.Text()) != inv.GroupName(place.Name):
		c.block(at, "the name is written with escapes")
	case isTOML(at) && !bareTOMLKey().MatchString(new) && !isQuoted(at):
		c.edit(at, `"`+new+`"`)
	default:
		c.edit(at, new)
	}
}

var bareTOMLKey = memo.Regexp(`^[\w-]+$`)

func isTOML(at source.Span) bool { return filepath.Ext(at.Path()) == ".toml" }

func isQuoted(at source.Span) bool {
	return at.Start > 0 && strings.ContainsAny(at.File.Text[at.Start-1:at.Start], `"'`)
}

// merge makes room for group under the name of other. It returns the keys of group that it removes.
func (c *Change) merge(group, other *inventory.Group) (dropped []source.Span) {
	if inventory.IsDescendant(other, group) || inventory.IsDescendant(group, other) {
		c.block(other.Place(), "one of the two groups holds the other; merge them by hand")
	}
	var files []*source.File
	for _, m := range other.Mentions {
		declaresToo := func(own inventory.Mention) bool {
			return own.Span.File == m.Span.File && own.Kind == inventory.Header
		}
		if isTOML(m.Span) && m.Kind == inventory.Header && slices.ContainsFunc(group.Mentions, declaresToo) {
			c.block(m.Span, "TOML allows a table only once")
		}
		if !slices.Contains(files, m.Span.File) && mayBeKey(m.Span) {
			files = append(files, m.Span.File)
		}
	}
	for _, file := range files {
		yamlsrc.Visit(file, func(n *yamlsrc.Node) {
			own, theirs := pairFor(n, group), pairFor(n, other)
			switch {
			case own == nil || theirs == nil || c.dropEmpty(*theirs):
			case c.dropEmpty(*own):
				dropped = append(dropped, own.Key.Span())
			default:
				c.block(theirs.Key.Span(), "YAML keeps only one of two keys with the same name")
			}
		})
	}
	return dropped
}

// mayBeKey reports whether a name may be a YAML key. It avoids parsing INI files as YAML.
func mayBeKey(at source.Span) bool {
	return !at.IsName() && strings.HasPrefix(strings.TrimLeft(at.File.Text[at.End:], `"' `), ":")
}

// pairFor returns the entry of a mapping that names the group, or nil.
func pairFor(n *yamlsrc.Node, group *inventory.Group) *yamlsrc.Pair {
	for i, pair := range n.Pairs {
		isMention := func(m inventory.Mention) bool { return m.Name == pair.Key.Text && m.Span == pair.Key.Span() }
		if slices.ContainsFunc(group.Mentions, isMention) {
			return &n.Pairs[i]
		}
	}
	return nil
}

// dropEmpty removes the lines of a group that has nothing in it, if they hold nothing else, not even a comment.
func (c *Change) dropEmpty(pair yamlsrc.Pair) bool {
	keys := []*yamlsrc.Node{pair.Key}
	for _, section := range pair.Value.Pairs {
		if len(section.Value.Children()) > 0 {
			return false
		}
		keys = append(keys, section.Key)
	}
	file, first := pair.Key.Span().File, pair.Key.Span().From().Line
	for i, key := range keys {
		if key.Span().From().Line != first+i {
			return false
		}
		rest, ok := strings.CutPrefix(strings.TrimSpace(file.Line(first+i).Text()), key.Text+":")
		if !ok || !slices.Contains([]string{"", "{}", "~", "null"}, strings.TrimSpace(rest)) {
			return false
		}
	}
	if first == 1 {
		c.edit(file.Span(pair.Key.Span().Start, file.Line(min(len(keys)+1, file.LineCount())).Start), "")
	} else { // Taking the line break before the lines keeps the file's last one, or its lack.
		c.edit(file.Span(file.Line(first-1).End, file.Line(first+len(keys)-1).End), "")
	}
	return true
}
