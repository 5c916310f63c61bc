package vars

import (
	"cmp"
	"fmt"
	"io"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/secret"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

const (
	// A list of all variables shows briefWidth characters of a value, and briefRows of the later tasks.
	briefWidth = 100
	briefRows  = 3
)

// WriteText writes the variables as text.
func (r *Report) WriteText(w io.Writer) error {
	out := report.NewLines(w)
	if r.Play == nil {
		out.Say("%s in %s: %s", r.Host, r.Inventory, diag.Count(len(r.Variables), "variable"))
	} else {
		out.Say("%s in %s, as play %d begins: %s (%s)", r.Host, r.Inventory, r.Play.Number,
			cmp.Or(r.Play.Name, "unnamed play"), r.Play.Place)
	}
	if len(r.Variables) > 0 {
		out.Say("")
	}
	for _, v := range r.Variables {
		out.Say("%s: %s", diag.Mask(v.Name), r.headline(v))
		if v.Rendered != nil {
			out.Say("  renders as %s", r.cut(*v.Rendered))
		}
		out.Table("  ", r.rows(v))
	}
	if len(r.Unchecked) > 0 {
		out.Say("")
	}
	r.writeUnread(out)
	out.NotChecked(r.Unchecked)
	return out.Flush()
}

func (r *Report) headline(v Variable) string {
	switch {
	case v.Set:
		return r.valueOf(v.Definition)
	case v.Unless != nil:
		return "may be set at run time"
	case v.Near != "":
		return fmt.Sprintf("not set; did you mean %q?", v.Near)
	case playbook.IsBuiltIn(v.Name):
		return "not set by the project; Ansible may have a value of its own"
	}
	return "not set"
}

func (r *Report) rows(v Variable) [][]string {
	var rows [][]string
	add := func(relation string, definitions []Definition) {
		for _, d := range definitions {
			rows = append(rows, []string{relation, d.String(), d.Source, r.valueOf(d)})
		}
	}
	if v.Set {
		rows = append(rows, []string{"from", v.String(), v.Source, ""})
	}
	if v.Merged {
		add("merged over", v.Overrides)
	} else {
		add("overrides", v.Overrides)
	}
	add("may come from", v.Unless)
	if more := len(v.Later) - briefRows; r.isBrief && more > 1 {
		add("may change at", v.Later[:briefRows])
		return append(rows, []string{"may change at", fmt.Sprintf("%d more places", more), "", ""})
	}
	add("may change at", v.Later)
	return rows
}

func (r *Report) valueOf(d Definition) string {
	if d.Unknown {
		return "(set at run time)"
	}
	return r.cut(d.Value)
}

func (r *Report) cut(v secret.Value) string {
	text := v.String()
	if runes := []rune(text); r.isBrief && len(runes) > briefWidth {
		return string(runes[:briefWidth]) + "..."
	}
	return text
}

// writeUnread lists, for each unreadable file, the variables that it may override.
func (r *Report) writeUnread(out report.Lines) {
	var paths []string
	names := map[string][]string{}
	for _, v := range r.Variables {
		for _, path := range v.Unread {
			if names[path] == nil {
				paths = append(paths, path)
			}
			names[path] = append(names[path], diag.Mask(v.Name))
		}
	}
	for _, path := range paths {
		out.Say("%s may override %s", path, diag.List(names[path]))
	}
}
