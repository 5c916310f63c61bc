// Package rewrite works out the edits and moves that put another name in the places of a name.
package rewrite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Change gathers a fix, and what keeps it from being complete.
type Change struct {
	diag.Fix
	// Blocked are the places that keep the old name, each with the reason.
	Blocked []diag.Related
	// EvenShared allows an edit of text that also stands for something else, through a YAML alias or a variable, except
	// in a command.
	EvenShared bool

	// edited has the spans of the first indexed Edits.
	edited  map[source.Span]bool
	indexed int
}

// Add puts new in each of the places that spell a name.
func (c *Change) Add(places []Place, new string) {
	c.requireWritable(new)
	skipped, prepared := map[source.Span]bool{}, map[*project.Inventory]bool{}
	for _, place := range places {
		if inv := place.Inventory; inv != nil && place.Group && !prepared[inv] {
			prepared[inv] = true
			for _, at := range c.makeRoom(inv, place.Name, new) {
				skipped[at] = true
			}
		}
	}
	guarded := lists.Keep(places, func(p Place) bool { return !c.EvenShared || p.Kind == CommandPlace })
	for _, shared := range slices.Concat(sharedByAlias(guarded), SharedByVariable(guarded)) {
		skipped[shared.Span], c.Blocked = true, append(c.Blocked, shared)
	}
	for _, place := range places {
		switch at := place.Span; {
		case place.Kind == SuppliedPlace:
			c.block(at, "a plugin, a script or a snapshot gives the group")
		case skipped[at] || !place.Kind.Spells():
		case place.Kind == VarsEntryPlace:
			c.varsEntry(place.Project, at.Path(), place.Name, new)
		case place.Inventory != nil && (place.Group || at.Text() == place.Name):
			c.inSource(place, new)
		case place.Use != nil:
			c.inUse(place.Use, new)
		case at.Text() != place.Name:
			c.block(at, "the name is written with escapes")
		default:
			c.edit(at, new)
		}
	}
}

func (c *Change) edit(at source.Span, text string) {
	if at.Text() != text {
		c.Edits = append(c.Edits, diag.Edit{Span: at, Text: text})
	}
}

func (c *Change) block(at source.Span, format string, args ...any) {
	c.Blocked = append(c.Blocked, diag.Related{Span: at, Message: fmt.Sprintf(format, args...)})
}

// requireWritable blocks a change to a name that cannot be written.
func (c *Change) requireWritable(name string) {
	if err := CheckWritable(name); err != nil {
		c.block(source.Span{}, "%q cannot be written as it is: %v", name, err)
	}
}

// whole offers the fix if it does something and leaves nothing out.
func (c *Change) whole() diag.Offer {
	if len(c.Blocked) > 0 {
		return diag.Offer{Obstacle: c.Blocked[0]}
	}
	if len(c.Edits)+len(c.Moves) == 0 {
		return diag.Offer{}
	}
	// An alias or a variable leads to one place many times.
	slices.SortFunc(c.Edits, func(a, b diag.Edit) int { return a.Span.Compare(b.Span) })
	c.Edits = slices.CompactFunc(c.Edits, func(a, b diag.Edit) bool { return a.Span.Compare(b.Span) == 0 })
	return diag.Offer{Fix: &c.Fix}
}

var plainName = memo.Regexp(`^[\pL\pN_][\pL\pN_.-]*$`)

// CheckWritable refuses a name that cannot stand as it is in a header, a key, a pattern and a file's name.
func CheckWritable(name string) error {
	if !plainName().MatchString(name) {
		return errors.New(`a name starts with a letter, a digit or "_", and goes on with those, "-" and "."`)
	}
	if node, _ := yamlsrc.Parse(source.NewFile("", name)); !node.IsString() {
		return errors.New("YAML does not read it as text")
	}
	return nil
}
