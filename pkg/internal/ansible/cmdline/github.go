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

var githubExpression = memo.Regexp(`(?s)\$\{\{.*?\}\}`)

// githubJob reads the steps of one job.
type githubJob struct {
	*reader
	// levels are the current step, the job and the workflow.
	levels []*yamlsrc.Node
	// workspace is where steps start; it is empty if that is unknown. checkout is the repository's place in it.
	workspace []string
	checkout  string
	// isOpen is set once a step may have changed the environment of later steps.
	isOpen, afterOthers bool
}

func (r *reader) workflow() {
	root, err := yamlsrc.Parse(r.file)
	if err != nil {
		r.fail(r.text, err)
		return
	}
	repository := filepath.Dir(filepath.Dir(r.dir))
	for _, job := range root.Get("jobs").Entries() {
		j := &githubJob{reader: r, workspace: []string{repository}, checkout: repository}
		for _, step := range job.Value.Get("steps").Elements() {
			if r.budget--; r.budget < 0 {
				return
			}
			j.levels = []*yamlsrc.Node{step, job.Value, root}
			first := len(r.commands)
			if j.step(step); j.checkout != repository {
				for _, c := range r.commands[first:] {
					c.relocate(j.checkout, repository)
				}
			}
		}
	}
}

func (j *githubJob) step(step *yamlsrc.Node) {
	sh := j.newShell(j.workspace, func(name string) (Word, bool) { return j.variable(name, 0) }, j.isOpen)
	sh.afterOthers = j.afterOthers
	code, with := WordOf(step.Get("run")), step.Get("with")
	action, _, _ := WordOf(step.Get("uses")).cut("@")
	program, _, _ := strings.Cut(j.setting("shell").Text, " ")
	switch {
	case action.Text == "actions/checkout":
		j.checkOut(with)
	case action.Text == "dawidd6/action-ansible-playbook":
		j.playbookAction(sh, action, with)
	case action.Text != "":
		for _, input := range with.Entries() {
			if value := WordOf(input.Value); input.Key.Text == "path" {
				j.writes.create(value, value.Text)
			} else {
				j.writes.mention(value, value.Text)
			}
		}
		j.isOpen = j.isOpen || !strings.HasPrefix(action.Text, "actions/") // Any other action may export variables.
		sh.afterOthers = sh.afterOthers || !strings.HasPrefix(action.Text, "actions/setup-")
	case program == "" || program == "bash" || program == "sh":
		sh.dirs = j.enter(j.setting("working-directory"))
		sh.run(j.expand(code, 0))
	default:
		j.writes.mention(code, code.Text)
		sh.afterOthers = true
	}
	j.afterOthers, j.isOpen = sh.afterOthers, j.isOpen || strings.Contains(code.Text, "GITHUB_ENV")
}

// outerWorkspace is the path used for a workspace that holds the repository in a subfolder. It is on no disk.
const outerWorkspace = "/github-workspace"

func (j *githubJob) checkOut(with *yamlsrc.Node) {
	repository, path := WordOf(with.Get("repository")).Text, j.expand(WordOf(with.Get("path")), 0)
	isOwn := repository == "" || strings.Trim(repository, "${ }") == "github.repository"
	switch isMoved := filepath.Clean(path.Text) != "."; {
	case isOwn && isMoved && path.certain().IsLiteral() && filepath.IsLocal(path.Text):
		j.workspace, j.checkout = []string{outerWorkspace}, source.Abs(outerWorkspace, path.Text)
	case isOwn && isMoved, !isOwn && !isMoved && !slices.Contains(j.workspace, outerWorkspace):
		j.workspace = nil
	case isMoved:
		j.writes.create(path, path.Text)
	}
}

// relocate rewrites the paths of a command that sees the repository at checkout. Paths outside it become unknown.
func (c *Command) relocate(checkout, repository string) {
	moved := func(path string) string { return source.Abs(repository, source.Rel(checkout, path)) }
	dir := cmp.Or(c.Dirs...)
	isInside := dir != "" && source.Within(checkout, dir)
	relocate := func(w *Word, prefix string) {
		path, ok := w.from(len(prefix)).Path(dir)
		switch {
		case !ok || isInside && !strings.Contains(w.Text, outerWorkspace):
		case source.Within(checkout, path):
			*w = join(w.Slice(0, len(prefix)), w.from(len(prefix)).standForPath(moved(path))).defaultIf(w.IsDefault())
		default:
			*w = w.unknown()
		}
	}
	for _, words := range [][]Word{c.Inventories, c.Playbooks} {
		for i := range words {
			relocate(&words[i], "")
		}
	}
	for i, word := range c.ExtraVars {
		if strings.HasPrefix(word.Text, "@") {
			relocate(&c.ExtraVars[i], "@")
		}
	}
	if relocate(&c.Config, ""); isInside {
		c.Dirs = []string{moved(dir)}
	} else {
		c.Dirs = nil
	}
}

// playbookAction reads a step of dawidd6/action-ansible-playbook, which runs its inputs without a shell.
func (j *githubJob) playbookAction(sh *shell, action Word, with *yamlsrc.Node) {
	input := func(name string) Word { return j.expand(WordOf(with.Get(name)), 0) }
	in := invocation{dirs: j.enter(WordOf(with.Get("directory"))), own: map[string]Word{}, outer: sh.getenv}
	in.words = slices.Concat([]Word{action.StandFor(string(Playbook))}, splitArgs(input("playbook")),
		splitArgs(input("options")))
	// These two inputs are not paths. The action writes their text to files.
	if text := input("inventory"); text.Text != "" {
		in.words = append(in.words, text.StandFor("--inventory="+Unknown))
	}
	if text := input("configuration"); text.Text != "" {
		in.own["ANSIBLE_CONFIG"] = text.unknown()
	}
	sh.afterOthers = sh.afterOthers || input("requirements").Text != ""
	sh.ansible(Playbook, in)
}

// enter returns the folder that a setting names, or the workspace if the setting is empty.
func (j *githubJob) enter(dir Word) []string {
	if dir.Text == "" {
		return j.workspace
	}
	return enter(j.workspace, j.expand(dir, 0))
}

// setting returns a key of the step, or its default.
func (j *githubJob) setting(key string) Word {
	return WordOf(cmp.Or(j.levels[0].Get(key),
		j.levels[1].Get("defaults").Get("run").Get(key), j.levels[2].Get("defaults").Get("run").Get(key)))
}

// variable returns the nearest entry of env, starting at the level with index first.
func (j *githubJob) variable(name string, first int) (Word, bool) {
	if name == "GITHUB_WORKSPACE" && len(j.workspace) == 1 {
		return Word{}.standForPath(j.workspace[0]), true
	}
	for i := first; i < len(j.levels) && j.budget >= 0; i++ {
		if node := j.levels[i].Get("env").Get(name); node != nil {
			return j.expand(WordOf(node), i+1).defaultIf(j.isOpen && i > 0), true
		} else if j.levels[i].Get("env").IsString() { // An expression may give any variable.
			return Word{}.unknown(), true
		}
	}
	return Word{}, false
}

func (j *githubJob) expand(text Word, firstLevel int) Word {
	return text.replace(githubExpression(), func(written Word) Word {
		expression := strings.TrimSpace(written.Text[3 : len(written.Text)-2])
		if expression == "github.workspace" {
			expression = "env.GITHUB_WORKSPACE"
		}
		if name, ok := strings.CutPrefix(expression, "env."); ok {
			if value, ok := j.variable(name, firstLevel); ok {
				return j.spend(written, value)
			}
		}
		return written.unknown()
	})
}
