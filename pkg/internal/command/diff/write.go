package diff

import (
	"io"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// Formats are the names that Write takes. The first is the default.
var Formats = []string{"text", "json", "markdown"}

// Result is a Diff or a Contrast.
type Result interface {
	// Differs reports whether there is any difference to report.
	Differs() bool
	// Fails reports whether an inventory does not parse.
	Fails() bool
	outline(outliner) outline
}

// outline is a result as lines of text.
type outline struct {
	// lead and rest are sections. Markdown folds a long rest away if there is a lead.
	lead, rest []item
	unchecked  []report.Skipped
	// leftOut is a line about the inventories that are not in use, or "".
	leftOut string
	summary string
	// commands are lines for a shell.
	commands []string
}

// openLines is how long the rest may be before Markdown folds it.
const openLines = 15

// Write shows a result in one of Formats.
func Write(w io.Writer, r Result, format string) error {
	out := report.NewLines(w)
	switch format {
	case "json":
		return report.WriteJSON(w, r)
	case "markdown":
		r.outline(outliner{codeSpan}).writeMarkdown(out)
	default:
		r.outline(outliner{report.Safe}).writeText(out)
	}
	return out.Flush()
}

func (o outline) writeText(out report.Lines) {
	for _, section := range slices.Concat(o.lead, o.rest) {
		out.Say("%s", section.text)
		writeItems(out, "  ", section.under)
		out.Say("")
	}
	out.NotChecked(o.unchecked)
	if o.leftOut != "" {
		out.Say("%s", o.leftOut)
	}
	out.Say("%s", o.summary)
	if len(o.commands) > 0 {
		out.Say("")
		out.Say("%s", commandsTitle)
	}
	for _, command := range o.commands {
		out.Say("  %s", command)
	}
}

func (o outline) writeMarkdown(out report.Lines) {
	paragraph := func(format string, args ...any) {
		out.Say("")
		out.Say(format, args...)
	}
	list := func(items []item) {
		if len(items) > 0 {
			out.Say("")
			writeItems(out, "- ", items)
		}
	}
	sections := func(sections []item) {
		for _, section := range sections {
			paragraph("### %s", section.text)
			list(section.under)
		}
	}
	out.Say("**%s.**", o.summary)
	sections(o.lead)
	if len(o.lead) > 0 && countLines(o.rest) > openLines {
		paragraph("<details><summary>The other changes</summary>")
		sections(o.rest)
		paragraph("</details>")
	} else {
		sections(o.rest)
	}
	if o.leftOut != "" {
		paragraph("%s", o.leftOut)
	}
	if len(o.unchecked) > 0 {
		paragraph("<details><summary>Not checked: %s</summary>", diag.Count(len(o.unchecked), "item"))
		list(first(shownItems, o.unchecked, line(func(s report.Skipped) string { return codeSpan(s.String()) })))
		paragraph("</details>")
	}
	if len(o.commands) > 0 {
		paragraph("### %s", commandsTitle)
		out.Say("")
	}
	for _, command := range o.commands { // Nothing in a line can end indented code.
		out.Say("    %s", command)
	}
}

const commandsTitle = "What to run"

func countLines(items []item) int {
	n := len(items)
	for _, it := range items {
		n += countLines(it.under)
	}
	return n
}

func writeItems(out report.Lines, lead string, items []item) {
	for _, it := range items {
		out.Say("%s%s", lead, it.text)
		writeItems(out, "  "+lead, it.under)
	}
}

var backticks = memo.Regexp("`+")

// codeSpan returns text as Markdown code, in which nothing is markup, a link or a mention of someone.
func codeSpan(text string) string {
	fence := "`"
	for _, run := range backticks().FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	if text = report.Safe(text); text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return fence + text + fence
}
