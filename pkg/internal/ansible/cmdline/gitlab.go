package cmdline

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

const referenceTag = "!reference"

var (
	gitLabHeader   = memo.Regexp(`(?ms)\A(?:\x{feff})?(?:\s*#[^\n]*\n|---\s*\n|\s*\n)*spec:.*?^---`)
	gitLabInput    = memo.Regexp(`\$\[\[.*?\]\]`)
	gitLabVariable = memo.Regexp(`\$\w+|\$\{\w+\}`)
)

// pipeline is a file of GitLab CI.
type pipeline struct {
	*reader
	top map[string]*yamlsrc.Node
	// checkout is the root of the repository, and isMain is set when this file is not one that another includes.
	checkout string
	isMain   bool
}

// inFile moves the spans of a node from an edited copy to the file itself.
type inFile struct {
	node *yamlsrc.Node
	file *source.File
}

func (o inFile) SpanOf(start, end int) source.Span {
	span := o.node.SpanOf(start, end)
	return o.file.Span(span.Start, span.End)
}

func (r *reader) gitLab() {
	// Ansible's YAML has neither GitLab's tag nor its second document, so both are blanked out.
	text := strings.ReplaceAll(r.file.Text, referenceTag, strings.Repeat(" ", len(referenceTag)))
	header := len(gitLabHeader().FindString(strings.ReplaceAll(text, "\r", "\n")))
	root, err := yamlsrc.Parse(source.NewFile(r.file.Path, strings.Repeat("\n", header)+text[header:]))
	if err != nil {
		r.fail(r.text, err)
		return
	}
	p := &pipeline{reader: r, top: map[string]*yamlsrc.Node{}, checkout: r.root, isMain: filepath.Base(r.file.Path) == ".gitlab-ci.yml"}
	if p.isMain {
		p.checkout = r.dir
	}
	for _, entry := range root.Entries() {
		p.top[entry.Key.Text] = entry.Value
	}
	var templates []*yamlsrc.Node
	for _, entry := range root.Entries() {
		if strings.HasPrefix(entry.Key.Text, ".") {
			templates = append(templates, entry.Value)
		} else if entry.Key.Text != "variables" && entry.Key.Text != "default" {
			p.job(entry.Value, false)
		}
	}
	// A template that no job here uses may serve one elsewhere, whose folder and variables are unknown.
	used, count := map[int]bool{}, len(r.commands)
	for _, c := range r.commands {
		used[c.Span.Start] = true
	}
	for _, template := range templates {
		p.job(template, true)
	}
	r.commands = append(r.commands[:count], slices.DeleteFunc(r.commands[count:], func(c *Command) bool { return used[c.Span.Start] })...)
}

// lineage returns a job and what it extends, strongest first, and whether all of that is in this file.
func (p *pipeline) lineage(job *yamlsrc.Node) (levels []*yamlsrc.Node, complete bool) {
	complete = true
	var visit func(*yamlsrc.Node)
	visit = func(level *yamlsrc.Node) {
		if level == nil || len(levels) >= maxDepth {
			complete = false
			return
		}
		levels = append(levels, level)
		parents := level.Get("extends").Elements()
		if one := level.Get("extends"); one.IsString() {
			parents = []*yamlsrc.Node{one}
		}
		for _, parent := range slices.Backward(parents) {
			visit(p.top[parent.Text])
		}
	}
	visit(job)
	return levels, complete
}

func (p *pipeline) job(job *yamlsrc.Node, isTemplate bool) {
	levels, complete := p.lineage(job)
	setting := func(key string) *yamlsrc.Node {
		for _, level := range append(slices.Clip(levels), p.top["default"]) {
			if node := level.Get(key); node != nil {
				return node
			}
		}
		return p.top[key]
	}
	if setting("script") == nil && !isTemplate {
		return
	}
	for _, path := range setting("artifacts").Get("paths").Elements() {
		p.writes.make(WordOf(path), path.Text)
	}
	start := func() *shell {
		sh := p.newShell([]string{p.checkout})
		sh.inherited = func(name string) (Word, bool) { return p.variable(name, levels, 0) }
		if isTemplate {
			sh.inherited = func(string) (Word, bool) { return Word{}, false }
		}
		if isTemplate || !complete && setting("before_script") == nil {
			sh.loseTrack()
		} else if !complete || !p.isMain || p.top["include"] != nil {
			sh.sourced++
		}
		return sh
	}
	sh := start()
	p.steps(sh, setting("before_script"), 0)
	p.steps(sh, setting("script"), 0)
	sh = start()
	sh.afterOthers = true
	p.steps(sh, setting("after_script"), 0)
}

// steps follows a script, which is a line or a list of scripts, in one shell.
func (p *pipeline) steps(sh *shell, script *yamlsrc.Node, depth int) {
	if p.budget--; script == nil || p.budget < 0 || depth > maxDepth {
		return
	}
	if script.IsString() {
		sh.run(replace(p.scalar(script), gitLabInput(), Word.unknown))
		return
	}
	if !p.isReference(script) {
		for _, item := range script.Items {
			p.steps(sh, item, depth+1)
		}
		return
	}
	target := p.top[script.Items[0].Text]
	for _, key := range script.Items[1:] {
		target = target.Get(key.Text)
	}
	if p.steps(sh, target, depth+1); target == nil {
		sh.loseTrack()
	}
}

func (p *pipeline) isReference(n *yamlsrc.Node) bool {
	return len(n.Items) > 0 && strings.HasSuffix(strings.TrimRight(p.file.Text[:n.Span().Start], blanks), referenceTag)
}

func (p *pipeline) scalar(n *yamlsrc.Node) Word { return wordFrom(inFile{n, p.file}, n.Text) }

func (p *pipeline) variable(name string, levels []*yamlsrc.Node, depth int) (Word, bool) {
	if name == "CI_PROJECT_DIR" {
		return Word{}.standForPath(p.checkout), true
	}
	unknown := Word{}.unknown()
	node := p.top["variables"].Get(name)
	for _, level := range slices.Backward(append(slices.Clip(levels), p.top["workflow"])) {
		if own := level.Get("variables").Get(name); own != nil {
			node = own
		}
		inMatrix := slices.ContainsFunc(level.Get("parallel").Get("matrix").Elements(), func(row *yamlsrc.Node) bool { return row.Get(name) != nil })
		inRule := slices.ContainsFunc(level.Get("rules").Elements(), func(rule *yamlsrc.Node) bool { return rule.Get("variables").Get(name) != nil })
		if inMatrix || inRule {
			return unknown, true
		}
	}
	switch p.budget--; {
	case node == nil:
		return Word{}, false
	case node.Kind != yamlsrc.Scalar || node.Text == "" || depth > maxDepth || p.budget < 0: // One with a description is asked for at each run.
		return unknown, true
	}
	return replace(replace(p.scalar(node), gitLabInput(), Word.unknown), gitLabVariable(), func(written Word) Word {
		if inner := strings.Trim(written.Text, "${}"); inner != name {
			if value, ok := p.variable(inner, levels, depth+1); ok {
				return p.spend(written, value)
			}
		}
		return written.unknown()
	}), true
}
