package rules

import (
	"fmt"
	"strings"
)

// Markdown returns the rule's explanation, without a heading.
func (r *Rule) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n\n%s\n\n", wrap(r.Doc.Summary), wrap(r.Doc.Why))
	fmt.Fprintf(&out, "Wrong:\n\n%s\n", indent(r.Doc.Wrong))
	fmt.Fprintf(&out, "Right:\n\n%s\n", indent(changedFiles(r.Doc.Wrong, r.Doc.Right)))
	fmt.Fprintf(&out, "%s\n", wrap("Limits: "+r.Doc.Limits))
	if r.Doc.Fix != "" {
		fmt.Fprintf(&out, "\n%s\n", wrap("Fix: "+r.Doc.Fix))
	}
	return out.String()
}

// changedFiles returns the files that are new or changed in the archive after, compared with before.
func changedFiles(before, after string) string {
	const marker = "\n-- "
	var changed strings.Builder
	for _, file := range strings.Split(strings.TrimSuffix("\n"+after, "\n"), marker)[1:] {
		if !strings.Contains("\n"+before+"-- ", marker+file+marker) {
			fmt.Fprintf(&changed, "-- %s\n", file)
		}
	}
	return changed.String()
}

func indent(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString("    ")
		}
		out.WriteString(line)
	}
	return out.String()
}

func wrap(text string) string {
	const width = 100
	var out strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		column := 0
		for word := range strings.FieldsSeq(line) {
			if column > 0 && column+len(word) >= width {
				out.WriteByte('\n')
				column = 0
			} else if column > 0 {
				out.WriteByte(' ')
				column++
			}
			out.WriteString(word)
			column += len(word)
		}
		out.WriteByte('\n')
	}
	return strings.TrimSuffix(out.String(), "\n")
}
