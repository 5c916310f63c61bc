package diff

import (
	"io"
	"regexp"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/report"
)

// Formats are the names that Write takes. The first is the default.
var Formats = []string{"text", "json", "markdown"}

// Write shows the changes in one of Formats.
func (d *Diff) Write(w io.Writer, format string) error {
	out := report.NewLines(w)
	switch format {
	case "json":
		return report.WriteJSON(w, d)
	case "markdown":
		d.writeMarkdown(out)
	default:
		d.writeText(out)
	}
	return out.Flush()
}

func (d *Diff) writeText(out report.Lines) {
	o := outliner{report.Safe}
	for _, section := range o.sections(d) {
		out.Say("%s", section.text)
		writeItems(out, "  ", section.under)
		out.Say("")
	}
	out.NotChecked(d.Unchecked)
	out.Say("%s", o.summary(d))
}

func (d *Diff) writeMarkdown(out report.Lines) {
	o := outliner{codeSpan}
	out.Say("**%s.**", o.summary(d))
	for _, section := range o.sections(d) {
		out.Say("")
		out.Say("### %s", section.text)
		out.Say("")
		writeItems(out, "- ", section.under)
	}
	if len(d.Unchecked) > 0 {
		out.Say("")
		out.Say("<details><summary>Not checked: %s</summary>", diag.Count(len(d.Unchecked), "item"))
		out.Say("")
		writeItems(out, "- ", each(d.Unchecked, func(s report.Skipped) string { return codeSpan(s.String()) }))
		out.Say("")
		out.Say("</details>")
	}
}

func writeItems(out report.Lines, lead string, items []item) {
	for _, it := range items {
		out.Say("%s%s", lead, it.text)
		writeItems(out, "  "+lead, it.under)
	}
}

var backticks = regexp.MustCompile("`+")

// codeSpan returns text as Markdown code, in which nothing is markup, a link or a mention of someone.
func codeSpan(text string) string {
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	if text = report.Safe(text); text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return fence + text + fence
}
