package ansiblecfg

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Slip is a line of ansible.cfg that is meant to name the inventory, and that Ansible passes over in silence.
type Slip struct {
	Kind SlipKind
	// Span is the key or, for MisspeltSection, the section's name. Want is what Ansible looks for in its place.
	Span source.Span
	Want string
	// Inventory holds the sources that were meant.
	Inventory []string
}

// SlipKind says why Ansible does not see the line.
type SlipKind uint8

const (
	// RemovedKey is hostfile, which old releases read.
	RemovedKey SlipKind = iota
	// UnknownKey is a key such as inventory_file or inventroy.
	UnknownKey
	// MisspeltSection is a header such as [default] or [Defaults].
	MisspeltSection
	// OtherSection is the right key below another header, such as [ssh_connection]. Want is the section.
	OtherSection
	// Indented is the right key, indented so that it continues the value above it.
	Indented
)

const (
	defaultsSection = "defaults"
	inventoryKey    = "inventory"
)

// findSlip returns the first slip in the file, or nil.
func (l *loader) findSlip() *Slip {
	var first *Slip
	for _, section := range l.sections {
		for _, e := range section {
			slip, value := e.slip()
			if slip != nil && value != "" && (first == nil || slip.Span.Start < first.Span.Start) {
				slip.Inventory = l.paths(Setting{Origin: FromFile}, splitList(value))
				first = slip
			}
		}
	}
	return first
}

// slip also returns the value that was meant.
func (e *entry) slip() (*Slip, string) {
	key, section := strings.ToLower(e.key.Text()), e.section.Text()
	meansDefaults := resembles(strings.ToLower(strings.TrimSpace(section)), defaultsSection)
	switch {
	case key == inventoryKey && meansDefaults:
		return &Slip{Kind: MisspeltSection, Span: e.section, Want: defaultsSection}, e.value()
	case key == inventoryKey:
		return &Slip{Kind: OtherSection, Span: e.key, Want: defaultsSection}, e.value()
	case !meansDefaults:
		return nil, ""
	case key == "hostfile":
		return &Slip{Kind: RemovedKey, Span: e.key, Want: inventoryKey}, e.value()
	case meansInventory(key):
		return &Slip{Kind: UnknownKey, Span: e.key, Want: inventoryKey}, e.value()
	}
	from := e.span.Start + len(e.lines[0])
	for _, line := range e.lines[1:] {
		from += strings.Index(e.span.File.Text[from:], line)
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == inventoryKey {
			return &Slip{Kind: Indented, Span: e.span.File.Span(from, from+len(inventoryKey)), Want: inventoryKey}, strings.TrimSpace(value)
		}
		from += len(line)
	}
	return nil, ""
}

func meansInventory(key string) bool {
	joined := strings.NewReplacer("_", "", "-", "").Replace(key)
	return resembles(joined, inventoryKey) || slices.Contains([]string{
		"inventories", "inventoryfile", "inventorypath", "inventorydir", "ansibleinventory", "hostfile", "hostsfile", "hostlist",
	}, joined)
}

func resembles(written, want string) bool {
	return written == want || len(similar.NewIndex([]string{want}, nil).Find(written)) > 0
}
