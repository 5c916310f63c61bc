package playbook

import (
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// piece is a part of a templated name, pattern or path: literal text, or a hole that a template fills.
type piece struct {
	// text is the literal text, a hole's fallback, or else the hole's own source.
	text        Snippet
	hole        bool
	hasFallback bool
	variable    string
}

// holeMark represents a hole with no fallback while pieces are split as text.
const holeMark = "\x00"

// piecesOf splits a string into pieces. It returns nil for any other value.
func piecesOf(d *Data) []piece {
	if literal, ok := d.Literal(); ok {
		return []piece{{text: literal}}
	}
	t := d.Text()
	if t == nil {
		return nil
	}
	whole := []piece{{text: t.Snippet, hole: true}}
	if t.Template == nil {
		return whole
	}
	var pieces []piece
	for _, stmt := range t.Template.Body {
		start, end := stmt.Pos()
		switch stmt := stmt.(type) {
		case *jinja.Text:
			pieces = append(pieces, piece{text: t.slice(start, end)})
		case *jinja.Output:
			pieces = append(pieces, t.holeFor(stmt.X))
		default:
			return whole
		}
	}
	return pieces
}

func (t *Text) holeFor(x jinja.Expr) piece {
	if literal, ok := t.literal(x); ok {
		return piece{text: literal}
	}
	hole := piece{text: t.slice(x.Pos()), hole: true}
	subject, fallback := splitDefault(x)
	if name, ok := subject.(*jinja.Name); ok {
		hole.variable = name.Name
	}
	if literal, ok := t.literal(fallback); ok && literal.Source != "" && !jinja.IsTemplated(literal.Source) {
		hole.text, hole.hasFallback = literal, true
	}
	return hole
}

// forEachItem returns the pieces once for each item of a literal loop, with the item in place of the loop's variable.
func forEachItem(pieces []piece, loop *Loop) [][]piece {
	var all [][]piece
	for _, item := range loop.written() {
		var filled []piece
		changed := false
		for _, p := range pieces {
			if with := piecesOf(loop.pick(item, p)); with != nil {
				filled, changed = append(filled, with...), true
			} else {
				filled = append(filled, p)
			}
		}
		if !changed {
			return [][]piece{pieces}
		}
		all = append(all, filled)
	}
	if all == nil && pieces != nil {
		return [][]piece{pieces}
	}
	return all
}

func (p piece) folded() string {
	if p.hole && !p.hasFallback {
		return holeMark
	}
	return p.text.Source
}

func fold(pieces []piece) string {
	var text strings.Builder
	for _, p := range pieces {
		text.WriteString(p.folded())
	}
	return text.String()
}

// globOf returns the text with a star for each hole.
func globOf(pieces []piece) string {
	glob := ""
	for _, p := range pieces {
		if !p.hole {
			glob += p.text.Source
		} else if !strings.HasSuffix(glob, "*") {
			glob += "*"
		}
	}
	return glob
}

// cut returns the pieces that make up fold(pieces)[start:end].
func cut(pieces []piece, start, end int) []piece {
	var part []piece
	at := 0
	for _, p := range pieces {
		size := len(p.folded())
		if from, to := max(start-at, 0), min(end-at, size); from < to {
			if p.folded() != holeMark {
				p.text = p.text.slice(from, to)
			}
			part = append(part, p)
		}
		at += size
	}
	return part
}

// nameUse returns the use of the one name that pieces form.
func nameUse(kind UseKind, pieces []piece) *Use {
	first, last := pieces[0], pieces[len(pieces)-1]
	use := &Use{Kind: kind, In: first.text, Span: spanning(first.text.Span(), last.text.Span())}
	if name := fold(pieces); !strings.Contains(name, holeMark) {
		use.Name = name
	}
	for _, p := range pieces {
		use.Default = use.Default || p.hasFallback
	}
	if glob := globOf(pieces); len(pieces) == 1 {
		use.Var = first.variable
	} else if glob != use.Name && glob != "*" {
		use.Family = glob
	}
	return use
}

func spanning(first, last source.Span) source.Span {
	if first.File == last.File && first.Start < last.End &&
		!strings.Contains(first.File.Text[first.Start:max(first.Start, last.Start)], "\n") {
		first.End = last.End
	}
	return first
}

// termUses returns a use for each term of a host pattern.
func termUses(pieces []piece) []*Use {
	var uses []*Use
	for _, term := range pattern.Parse(fold(pieces)) {
		if name := cut(pieces, term.NameStart, term.NameStart+len(term.Name)); name != nil {
			use := nameUse(Term, name)
			use.Term = term
			uses = append(uses, use)
		}
	}
	return uses
}

// listUses returns a use for each name of a comma-separated list.
func listUses(kind UseKind, pieces []piece) []*Use {
	var uses []*Use
	at := 0
	for field := range strings.SplitSeq(fold(pieces), ",") {
		name := strings.TrimSpace(field)
		if start := at + strings.Index(field, name); name != "" {
			uses = append(uses, nameUse(kind, cut(pieces, start, start+len(name))))
		}
		at += len(field) + 1
	}
	return uses
}
