package report

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Place is a line of a file, for display. Line is 0 for a file's name.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// PlaceOf returns where span starts, relative to dir.
func PlaceOf(dir string, span source.Span) Place {
	if span.File == nil {
		return Place{}
	}
	return Place{source.Rel(dir, span.Path()), span.From().Line}
}

// IsFlag reports whether the place is a value on the command line, where a line number means nothing.
func (p Place) IsFlag() bool { return p.File == source.ExtraVarsName }

func (p Place) String() string {
	if p.Line == 0 || p.IsFlag() {
		return Safe(p.File)
	}
	return fmt.Sprintf("%s:%d", Safe(p.File), p.Line)
}

// Brief is a finding in one line, for the commands that only mention it.
type Brief struct {
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Place
}

// BriefOf returns f with its path relative to dir, with secrets masked.
func BriefOf(dir string, f diag.Finding) Brief {
	return Brief{f.Rule, f.Severity.String(), diag.MaskMessage(f.Message), PlaceOf(dir, f.Span)}
}

func (b Brief) String() string {
	return fmt.Sprintf("%s: %s: %s [%s]", b.Place, b.Severity, sentence(b.Message), b.Rule)
}
