package report

import (
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

type jsonReport struct {
	Version   int           `json:"version"`
	Findings  []jsonFinding `json:"findings"`
	Unchecked []Skipped     `json:"unchecked"`
	Coverage  jsonCoverage  `json:"coverage"`
	Since     *diag.Since   `json:"since,omitempty"`
}

type jsonCoverage struct {
	Plays         int `json:"plays"`
	PlaysChecked  int `json:"plays_checked"`
	UnreadImports int `json:"unread_imports"`
}

type jsonFinding struct {
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	jsonSpan
	Name        string         `json:"name"`
	Suggestion  *string        `json:"suggestion"`
	Details     []string       `json:"details"`
	Doubt       diag.DoubtKind `json:"doubt,omitempty"`
	Inventories []string       `json:"inventories"`
	Related     []jsonRelated  `json:"related"`
	Fix         *jsonFix       `json:"fix"`
}

type jsonPlace struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

type jsonSpan struct {
	jsonPlace
	EndLine   int `json:"end_line"`
	EndColumn int `json:"end_column"`
}

type jsonRelated struct {
	jsonPlace
	Message string `json:"message"`
}

type jsonFix struct {
	Safe  bool       `json:"safe"`
	Edits []jsonEdit `json:"edits"`
	Moves []jsonMove `json:"moves"`
}

type jsonEdit struct {
	jsonSpan
	Text string `json:"text"`
}

type jsonMove struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func jsonReportOf(r *diag.Result, o Options) jsonReport {
	return jsonReport{
		Version:   JSONVersion,
		Findings:  lists.Map(r.Findings, o.jsonFinding),
		Unchecked: SkippedOf(o.Dir, r.Unchecked),
		Coverage:  jsonCoverage(r.Coverage),
		Since:     r.Since,
	}
}

func (o Options) jsonFinding(f diag.Finding) jsonFinding {
	out := jsonFinding{
		Rule:        f.Rule,
		Severity:    f.Severity.String(),
		Message:     diag.MaskMessage(f.Message),
		jsonSpan:    o.jsonSpan(f.Span),
		Name:        diag.Mask(f.Name),
		Details:     lists.Map(f.Details, diag.MaskMessage),
		Doubt:       f.Doubt.Kind,
		Inventories: lists.Map(f.Inventories, o.rel),
		Related: lists.Map(f.Related, func(r diag.Related) jsonRelated {
			return jsonRelated{o.jsonPlace(r.Span), diag.MaskMessage(r.Message)}
		}),
	}
	if f.Suggestion != "" {
		out.Suggestion = new(diag.Mask(f.Suggestion))
	}
	if fix := publicFix(f); fix != nil {
		out.Fix = &jsonFix{
			Safe:  fix.Safe,
			Edits: lists.Map(fix.Edits, func(e diag.Edit) jsonEdit { return jsonEdit{o.jsonSpan(e.Span), e.Text} }),
			Moves: lists.Map(fix.Moves, func(m diag.Move) jsonMove { return jsonMove{o.rel(m.From), o.rel(m.To)} }),
		}
	}
	return out
}

func (o Options) jsonPlace(span source.Span) jsonPlace {
	from := span.From()
	return jsonPlace{o.rel(span.Path()), from.Line, from.Column}
}

func (o Options) jsonSpan(span source.Span) jsonSpan {
	to := span.To()
	return jsonSpan{o.jsonPlace(span), to.Line, to.Column}
}
