package cmdline

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

var githubExpression = memo.Regexp(`(?s)\$\{\{.*?\}\}`)

// workflowStep is a step with the job and the workflow that it takes its settings from, nearest first.
type workflowStep struct {
	*reader
	levels    []*yamlsrc.Node
	workspace []string
	// setsEnvironment is set once a step of the job has written to $GITHUB_ENV.
	setsEnvironment bool
}

func (r *reader) workflow() {
	root, err := yamlsrc.Parse(r.file)
	if err != nil {
		r.fail(r.text, err)
		return
	}
	for _, job := range root.Get("jobs").Entries() {
		step := workflowStep{reader: r, workspace: []string{filepath.Dir(filepath.Dir(r.dir))}}
		afterOthers := false
		for _, node := range job.Value.Get("steps").Elements() {
			if r.budget--; r.budget < 0 {
				return
			}
			step.levels = []*yamlsrc.Node{node, job.Value, root}
			if run := node.Get("run"); run.IsString() {
				afterOthers = step.run(run, afterOthers)
			} else {
				afterOthers = step.action(node) || afterOthers
			}
		}
	}
}

// action takes a step that uses an action, and tells whether that may make files of the project's.
func (w *workflowStep) action(step *yamlsrc.Node) bool {
	uses, with := WordOf(step.Get("uses")).Text, step.Get("with")
	if path := with.Get("path"); path != nil {
		w.writes.make(WordOf(path), path.Text)
	}
	if strings.HasPrefix(uses, "actions/checkout") {
		if isOwn, isMoved := with.Get("repository") == nil, with.Get("path") != nil; isOwn == isMoved {
			w.workspace = nil // The workspace is not this repository's root.
		}
		return false
	}
	for _, input := range with.Entries() {
		w.writes.name(WordOf(input.Value), input.Value.Text)
	}
	w.setsEnvironment = w.setsEnvironment || strings.HasPrefix(uses, "./")
	return !strings.HasPrefix(uses, "actions/setup-")
}

func (w *workflowStep) run(code *yamlsrc.Node, afterOthers bool) bool {
	if program, _, _ := strings.Cut(w.setting("shell").Text, " "); program != "" && program != "bash" && program != "sh" {
		w.writes.name(WordOf(code), code.Text)
		return true
	}
	dirs := w.workspace
	if dir := w.setting("working-directory"); dir.Text != "" {
		dirs = enter(dirs, w.expand(dir, 0))
	}
	sh := w.newShell(dirs)
	sh.afterOthers, sh.inherited = afterOthers, func(name string) (Word, bool) { return w.variable(name, 0) }
	if w.setsEnvironment {
		sh.sourced++
	}
	sh.run(w.expand(WordOf(code), 0))
	w.setsEnvironment = w.setsEnvironment || strings.Contains(code.Text, "GITHUB_ENV")
	return sh.afterOthers
}

// setting returns a key of the step, or its default.
func (w *workflowStep) setting(key string) Word {
	for _, level := range w.levels {
		if node := level.Get("defaults").Get("run").Get(key); node != nil {
			return WordOf(node)
		} else if node = level.Get(key); node != nil {
			return WordOf(node)
		}
	}
	return Word{}
}

// variable returns an entry of the env of the step, the job or the workflow, from the level at index first outward.
func (w *workflowStep) variable(name string, first int) (Word, bool) {
	if name == "GITHUB_WORKSPACE" && len(w.workspace) == 1 {
		return Word{}.standForPath(w.workspace[0]), true
	}
	at := slices.IndexFunc(w.levels[first:], func(level *yamlsrc.Node) bool { return level.Get("env").Get(name) != nil })
	if at < 0 {
		return Word{}, false
	}
	value := w.expand(WordOf(w.levels[first+at].Get("env").Get(name)), first+at+1)
	if w.setsEnvironment {
		value = value.asDefault()
	}
	return value, true
}

func (w *workflowStep) expand(text Word, firstLevel int) Word {
	return replace(text, githubExpression(), func(written Word) Word {
		expression := strings.TrimSpace(written.Text[3 : len(written.Text)-2])
		if expression == "github.workspace" {
			expression = "env.GITHUB_WORKSPACE"
		}
		if name, ok := strings.CutPrefix(expression, "env."); ok && w.budget >= 0 {
			if value, ok := w.variable(name, firstLevel); ok {
				return w.spend(written, value)
			}
		}
		return written.unknown()
	})
}

// WordOf returns the text of a YAML scalar as a word.
func WordOf(n *yamlsrc.Node) Word {
	if n.IsNull() {
		return Word{}
	}
	return wordFrom(n, n.Text)
}
