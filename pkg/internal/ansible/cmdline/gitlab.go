package cmdline

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// GitLabFile is the name of the main file of a GitLab pipeline.
const GitLabFile = ".gitlab-ci.yml"

const referenceTag = "!reference"

var (
	gitLabHeader   = memo.Regexp(`(?ms)\A(?:\x{feff})?(?:\s*#[^\n]*\n|---\s*\n|\s*\n)*spec:.*?^---`)
	gitLabInput    = memo.Regexp(`\$\[\[.*?\]\]`)
	gitLabVariable = memo.Regexp(`\$\w+|\$\{\w+\}`)
)

// parseGitLab blanks out the tag !reference and the header document, which the YAML parser rejects.
func parseGitLab(file *source.File) (*yamlsrc.Node, error) {
	text := strings.ReplaceAll(file.Text, referenceTag, strings.Repeat(" ", len(referenceTag)))
	header := len(gitLabHeader().FindString(strings.ReplaceAll(text, "\r", "\n")))
	return yamlsrc.ParseEdited(file, strings.Repeat("\n", header)+text[header:], nil)
}

// GitLabIncludes returns the local files that a file of GitLab CI includes, as paths or globs from the root.
func GitLabIncludes(file *source.File) []string {
	if len(file.Text) > maxSize || !strings.Contains(file.Text, "include") {
		return nil
	}
	root, _ := parseGitLab(file) // Read reports the error if it matters.
	var paths []string
	for _, item := range append([]*yamlsrc.Node{root.Get("include")}, root.Get("include").Elements()...) {
		if local := cmp.Or(item.Get("local"), item); local.IsString() && !strings.Contains(local.Text, "://") {
			paths = append(paths, strings.TrimPrefix(local.Text, "/"))
		}
	}
	return paths
}

// ReadGitLab is like Read for a file of any name that is part of the pipeline of the repository at root.
func ReadGitLab(file *source.File, root string) ([]*Command, error) {
	if !mentionsProgram(file.Text) {
		return nil, nil
	}
	return readWith(func(r *reader) { r.pipeline([]string{root}) }, file, root)
}

func (r *reader) gitLab() {
	if filepath.Base(r.file.Path) == GitLabFile { // Its folder may be a repository of its own.
		r.pipeline(slices.Compact([]string{r.dir, r.root}))
	} else {
		r.pipeline([]string{r.root})
	}
}

// pipeline reads a file of GitLab CI. It reads each script where it is written, and does not merge jobs.
type pipeline struct {
	*reader
	top  map[string]*yamlsrc.Node
	dirs []string
	// isOpen is set when the pipeline has other files, and mayMove when a before_script of this one changes the folder.
	isOpen, mayMove bool
}

func (r *reader) pipeline(dirs []string) {
	root, err := parseGitLab(r.file)
	if err != nil {
		r.fail(r.text, err)
		return
	}
	p := &pipeline{reader: r, top: map[string]*yamlsrc.Node{}, dirs: dirs}
	p.isOpen = root.Get("include") != nil || r.file.Path != filepath.Join(dirs[0], GitLabFile)
	for _, entry := range root.Entries() {
		p.top[entry.Key.Text] = entry.Value
		p.eachLine(cmp.Or(entry.Value.Get("before_script"), root.Get("before_script")), func(line *yamlsrc.Node) {
			p.mayMove = p.mayMove || line == nil || folderChange().MatchString(line.Text)
		})
	}
	for _, entry := range root.Entries() {
		p.job(entry.Value, strings.HasPrefix(entry.Key.Text, "."))
	}
}

func (p *pipeline) job(job *yamlsrc.Node, isTemplate bool) {
	for _, path := range job.Get("artifacts").Get("paths").Elements() {
		p.writes.create(WordOf(path), path.Text)
	}
	// Another job, or the job that this one extends, may contribute a before_script.
	isPartial := isTemplate || job.Get("extends") != nil || job.Get("inherit") != nil
	before := cmp.Or(job.Get("before_script"), p.top[WordOf(job.Get("extends")).Text].Get("before_script"))
	if before == nil && !isPartial && job.Get("script") != nil {
		before = cmp.Or(p.top["default"].Get("before_script"), p.top["before_script"])
	}
	getenv := func(name string) (Word, bool) { return p.variable(job, name) }
	sh, after := p.newShell(p.dirs, getenv, p.isOpen), p.newShell(p.dirs, getenv, p.isOpen)
	if isPartial && before == nil {
		if sh.isOpen, sh.afterOthers = true, true; p.mayMove || p.isOpen && !p.extendsOwnJobs(job) {
			sh.dirs = nil
		}
	}
	after.afterOthers = true
	p.run(sh, before)
	p.run(sh, job.Get("script"))
	p.run(after, job.Get("after_script"))
}

// extendsOwnJobs reports whether all the jobs that job extends are in this file, and extend no others.
func (p *pipeline) extendsOwnJobs(job *yamlsrc.Node) bool {
	parents := append([]*yamlsrc.Node{job.Get("extends")}, job.Get("extends").Elements()...)
	return !slices.ContainsFunc(parents, func(name *yamlsrc.Node) bool {
		return name.IsString() && (p.top[name.Text] == nil || p.top[name.Text].Get("extends") != nil)
	})
}

func (p *pipeline) run(sh *shell, script *yamlsrc.Node) {
	p.eachLine(script, func(line *yamlsrc.Node) {
		if line == nil {
			sh.skipUnknownCode()
		} else {
			sh.run(gitLabWord(line))
		}
	})
}

// eachLine visits the lines of a script, which may be nested lists. It passes nil for a reference to another file.
func (p *pipeline) eachLine(script *yamlsrc.Node, visit func(line *yamlsrc.Node)) {
	p.budget--
	items := script.Elements()
	if script.IsString() {
		visit(script)
	} else if len(items) > 0 && p.isReference(script) {
		target := p.top[items[0].Text]
		for _, key := range items[1:] {
			target = target.Get(key.Text)
		}
		if items = []*yamlsrc.Node{target}; target == nil {
			visit(nil)
		}
	}
	for _, item := range items {
		p.nest(func() { p.eachLine(item, visit) })
	}
}

func (p *pipeline) isReference(list *yamlsrc.Node) bool {
	return strings.HasSuffix(strings.TrimRight(p.file.Text[:list.Span().Start], blanks), referenceTag)
}

// gitLabWord returns a scalar with the inputs of a component unknown.
func gitLabWord(n *yamlsrc.Node) Word { return WordOf(n).replace(gitLabInput(), Word.unknown) }

// variable returns the job's or the pipeline's value for name. It is certain only if the file sets the name once,
// and the job does not choose what it inherits.
func (p *pipeline) variable(job *yamlsrc.Node, name string) (Word, bool) {
	if name == "CI_PROJECT_DIR" && len(p.dirs) == 1 {
		return Word{}.standForPath(p.dirs[0]), true
	}
	node := cmp.Or(job.Get("variables").Get(name), p.top["variables"].Get(name))
	// A variable with a description is a mapping, and GitLab asks for its value at each run.
	if node == nil || node.Kind != yamlsrc.Scalar || node.Text == "" {
		return Word{}, false
	}
	value := gitLabWord(node).replace(gitLabVariable(), func(written Word) Word {
		result := written.unknown()
		p.nest(func() {
			if inner := strings.Trim(written.Text, "${}"); inner != name {
				if value, ok := p.variable(job, inner); ok {
					result = p.spend(written, value)
				}
			}
		})
		return result
	})
	return value.defaultIf(p.isOpen || p.assignments(name) > 1 || p.assignments("inherit") > 0), true
}
