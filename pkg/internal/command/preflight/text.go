package preflight

import (
	"io"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// WriteText writes the hosts of the plays, and then the warnings and errors.
func (r *Result) WriteText(w io.Writer) error {
	out := report.NewLines(w)
	r.WriteBrief(out)
	out.NotChecked(r.Unchecked)
	for _, warning := range r.Warnings {
		out.Say("warning: %s", diag.MaskMessage(warning))
	}
	for _, e := range r.Errors {
		out.Say("%s", e)
	}
	for _, fault := range r.Faults {
		out.Say("error: %s", diag.MaskMessage(fault))
	}
	switch {
	case !r.Passes():
		out.Say("do not start this run: %s", diag.Count(len(r.Errors)+len(r.Faults), "error"))
	case len(r.Unchecked) > 0:
		out.Say("no error found, but part of the run is not checked, nor are modules and their arguments")
	default:
		out.Say("no error found; modules and their arguments are not checked")
	}
	return out.Flush()
}
