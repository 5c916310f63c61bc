// Package respell works out the edits and moves that put another name in the places of a name.
package respell

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/source"
	"github.com/invcheck/invcheck/pkg/internal/yamlsrc"
)

// Leftover is a place that keeps the old name.
type Leftover struct {
	Span source.Span
	// Reason is set where the group is surely meant.
	Reason string
	// InProse is set where the name has no effect on a run.
	InProse bool
}

// change gathers a fix, and what keeps it from being complete.
type change struct {
	diag.Fix
	left []Leftover
}

func (c *change) edit(at source.Span, text string) {
	if at.Text() != text {
		c.Edits = append(c.Edits, diag.Edit{Span: at, Text: text})
	}
}

func (c *change) block(at source.Span, format string, args ...any) {
	c.left = append(c.left, Leftover{Span: at, Reason: fmt.Sprintf(format, args...)})
}

// needs blocks a change to a name that cannot be written.
func (c *change) needs(name string) {
	if err := checkWritable(name); err != nil {
		c.block(source.Span{}, "%q cannot be written as it is: %v", name, err)
	}
}

// whole offers the fix if it does something and leaves nothing out.
func (c *change) whole() diag.Offer {
	if len(c.left) > 0 {
		return diag.Offer{Obstacle: diag.Related{Span: c.left[0].Span, Message: c.left[0].Reason}}
	}
	if len(c.Edits)+len(c.Moves) == 0 {
		return diag.Offer{}
	}
	// An alias or a variable leads to one place many times.
	slices.SortFunc(c.Edits, func(a, b diag.Edit) int { return a.Span.Compare(b.Span) })
	c.Edits = slices.CompactFunc(c.Edits, func(a, b diag.Edit) bool { return a.Span.Compare(b.Span) == 0 })
	return diag.Offer{Fix: &c.Fix}
}

var plainName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)

// checkWritable refuses a name that cannot stand as it is in a header, a key, a pattern and a file's name.
func checkWritable(name string) error {
	if !plainName.MatchString(name) {
		return errors.New(`a name starts with a letter, a digit or "_", and goes on with those, "-" and "."`)
	}
	if node, _ := yamlsrc.Parse(source.NewFile("", name)); !node.IsString() {
		return errors.New("YAML does not read it as text")
	}
	return nil
}
