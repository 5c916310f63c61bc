package check

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// Suppression is an edit that adds a suppression comment.
type Suppression struct {
	diag.Edit
	// IsForFile is set when the comment covers the whole file, because no comment can be put at the finding.
	IsForFile bool
}

// SuppressionFor returns the nearest comment that covers f without changing the meaning of its file, if there is one.
func SuppressionFor(tree *source.Tree, f diag.Finding) (Suppression, bool) {
	file, err := tree.Read(f.Span.Path())
	if err != nil || f.Rule == suppressionRule || yamlsrc.IsVault(file) || filepath.Ext(file.Path) == ".json" {
		return Suppression{}, false
	}
	line := f.Span.From().Line
	header := line
	for header > 0 && !blockScalarHeader().MatchString(file.Line(header).Text()) {
		header--
	}
	top := 1
	// These work only on the first line.
	if strings.HasPrefix(file.Text, "#!") || strings.HasPrefix(file.Text, "#jinja2:") {
		top = min(2, file.LineCount())
	}
	for i, above := range []int{line, header, top} {
		s := Suppression{IsForFile: i == 2}
		// In a script, a comment would end a command that continues from the line above.
		if above < top || above > 1 && strings.HasSuffix(file.Line(above-1).Text(), `\`) {
			continue
		}
		s.Edit = commentAbove(file, above, s.IsForFile, f.Rule)
		after := source.NewFile(file.Path, file.Text[:s.Span.Start]+s.Text+file.Text[s.Span.Start:])
		moved := diag.Finding{Rule: f.Rule, Span: f.Span}
		if !f.Span.IsName() {
			moved.Span = after.Line(line + 1)
		}
		comments := suppressionsIn(after)
		added := slices.IndexFunc(comments, func(c *suppression) bool { return c.line == above })
		if added >= 0 && useSuppressions(comments[added:added+1], moved) && hasSameMeaning(file, after) {
			return s, true
		}
	}
	return Suppression{}, false
}

func commentAbove(file *source.File, number int, isForFile bool, rule string) diag.Edit {
	line := file.Line(number)
	text := strings.TrimPrefix(line.Text(), source.BOM)
	start, comment, lineBreak := line.End-len(text), fmt.Sprintf("%s ignore[%s]", suppressionMarker, rule), "\n"
	if isForFile {
		comment = fmt.Sprintf("%s ignore-file[%s]", suppressionMarker, rule)
	}
	if strings.Contains(file.Text, "\r\n") {
		lineBreak = "\r\n"
	}
	if !convention.IsJinjaTemplate(file.Path) {
		indent := text[:leadingWidth(text, " \t")]
		return diag.Edit{Span: file.Span(start, start), Text: indent + "# " + comment + lineBreak}
	}
	// Ansible's trim_blocks drops the line break after the comment. White space that a neighbouring tag strips must
	// still be stripped.
	opener, closer := "{# ", " #}"
	rest := strings.TrimLeft(file.Text[start:], " \t\r\n")
	if strings.HasPrefix(rest, "{%-") || strings.HasPrefix(rest, "{{-") {
		opener = "{#- "
	}
	before := strings.TrimRight(file.Text[:start], " \t\r\n")
	if strings.HasSuffix(before, "-%}") || strings.HasSuffix(before, "-}}") {
		closer = " -#}"
	}
	return diag.Edit{Span: file.Span(start, start), Text: opener + comment + closer + lineBreak}
}

// hasSameMeaning reports whether a comment that was added to a file is outside any string or tag.
func hasSameMeaning(before, after *source.File) bool {
	if convention.IsJinjaTemplate(before.Path) {
		_, err := jinja.ParseFile(after.Text, jinja.Syntax{})
		return err == nil
	}
	was, err := yamlsrc.Parse(before)
	if err != nil || !was.IsMap() && !was.IsList() {
		return true
	}
	now, err := yamlsrc.Parse(after)
	return err == nil && was.IsJSON() == now.IsJSON() && reflect.DeepEqual(was.Value(), now.Value())
}
