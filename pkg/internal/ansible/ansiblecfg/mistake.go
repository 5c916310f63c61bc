package ansiblecfg

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Mistake is a line of ansible.cfg that is meant to name the inventory, and that Ansible ignores or misreads.
type Mistake struct {
	Kind MistakeKind
	// Span is the wrong key, section name or value. Want is what belongs in its place; for a value of several
	// lines it is "".
	Span source.Span
	Want string
	// Inventory holds the sources that were meant.
	Inventory []string
	// Unread is set for Quoted and Commented: it is the first source that Ansible misreads, as it was meant.
	Unread string
}

// MistakeKind says what is wrong with the line.
type MistakeKind uint8

const (
	// RemovedKey is hostfile, which old releases read.
	RemovedKey MistakeKind = iota
	// UnknownKey is a key such as inventory_file or inventroy.
	UnknownKey
	// MisspeltSection is a header such as [default] or [Defaults].
	MisspeltSection
	// OtherSection is the right key below another header, such as [ssh_connection]. Want is the section.
	OtherSection
	// Indented is the right key, indented so that it continues the value above it.
	Indented
	// Quoted is a value in quotes, which Ansible keeps as part of the path.
	Quoted
	// Commented is a value that is followed by a comment, which Ansible keeps as part of the path.
	// Only a semicolon after white space starts a comment there.
	Commented
)

const (
	defaultsSection = "defaults"
	inventoryKey    = "inventory"
)

// findIgnoredLine returns the first line that is meant to name the inventory and that Ansible ignores, or nil.
func (l *loader) findIgnoredLine() *Mistake {
	var first *Mistake
	for _, section := range l.sections {
		for _, e := range section {
			mistake, value := e.mistake()
			if mistake != nil && value != "" && (first == nil || mistake.Span.Start < first.Span.Start) {
				mistake.Inventory = l.paths(Setting{Origin: FromFile}, splitList(value))
				first = mistake
			}
		}
	}
	return first
}

// mistake returns what keeps the entry from naming the inventory, if it is meant to, and the intended value.
func (e *entry) mistake() (*Mistake, string) {
	key, section := strings.ToLower(e.key.Text()), e.section.Text()
	meansDefaults := resembles(strings.ToLower(strings.TrimSpace(section)), defaultsSection)
	switch {
	case key == inventoryKey && meansDefaults:
		return &Mistake{Kind: MisspeltSection, Span: e.section, Want: defaultsSection}, e.value()
	case key == inventoryKey:
		return &Mistake{Kind: OtherSection, Span: e.key, Want: defaultsSection}, e.value()
	case !meansDefaults:
		return nil, ""
	case key == "hostfile":
		return &Mistake{Kind: RemovedKey, Span: e.key, Want: inventoryKey}, e.value()
	case meansInventory(key):
		return &Mistake{Kind: UnknownKey, Span: e.key, Want: inventoryKey}, e.value()
	}
	from := e.span.Start + len(e.lines[0])
	for _, line := range e.lines[1:] {
		from += strings.Index(e.span.File.Text[from:], line)
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == inventoryKey {
			key := e.span.File.Span(from, from+len(inventoryKey))
			return &Mistake{Kind: Indented, Span: key, Want: inventoryKey}, strings.TrimSpace(value)
		}
		from += len(line)
	}
	return nil, ""
}

var (
	// spacedComment is tried first, so that a # inside a file's name is not taken for the start of the comment.
	spacedComment = memo.Regexp(`[ \t]+#(.*)`)
	tightComment  = memo.Regexp(`[ \t]*[#;](.*)`)
	withoutQuotes = strings.NewReplacer(`"`, "", "'", "")
)

// findMisreadValue returns the mistake in the value of the inventory setting, or nil.
// A path that exists as it is written is no mistake, whatever its characters.
func (l *loader) findMisreadValue(s Setting) *Mistake {
	isMissing := func(path string) bool { return l.tree.Entry(path).Kind == source.Missing }
	if s.Origin != FromFile || !strings.ContainsAny(s.Value, `"'#;`) || !slices.ContainsFunc(l.Inventory, isMissing) {
		return nil
	}
	comment := spacedComment()
	if !comment.MatchString(s.Value) {
		comment = tightComment()
	}
	m := &Mistake{Kind: Commented, Span: s.Span}
	meant := comment.ReplaceAllString(s.Value, "")
	if slices.ContainsFunc(splitList(meant), isQuoted) {
		m.Kind, meant = Quoted, withoutQuotes.Replace(meant)
		if strings.HasPrefix(meant, "[") && strings.HasSuffix(meant, "]") { // A list in the syntax of YAML or TOML.
			meant = meant[1 : len(meant)-1]
		}
	}
	names := splitList(meant)
	m.Inventory = l.paths(s, slices.Clone(names))
	for i, path := range m.Inventory {
		if m.Unread == "" && path != l.Inventory[i] && isMissing(l.Inventory[i]) {
			m.Unread = names[i]
		}
	}
	if m.Unread == "" {
		return nil
	}
	if !strings.Contains(s.Value, "\n") {
		m.Want = meant
		if found := comment.FindStringSubmatch(s.Value); found != nil {
			m.Want += " ;" + found[1]
		}
	}
	return m
}

// isQuoted reports whether an item of a list starts with a quote, perhaps after a bracket.
func isQuoted(item string) bool { return strings.IndexAny(strings.TrimPrefix(item, "["), `"'`) == 0 }

func meansInventory(key string) bool {
	joined := strings.NewReplacer("_", "", "-", "").Replace(key)
	return resembles(joined, inventoryKey) || slices.Contains([]string{
		"inventories", "inventoryfile", "inventorypath", "inventorydir", "ansibleinventory",
		"hostfile", "hostsfile", "hostlist",
	}, joined)
}

func resembles(written, want string) bool {
	return written == want || len(similar.NewIndex([]string{want}, nil).Find(written)) > 0
}
