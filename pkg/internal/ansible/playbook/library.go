package playbook

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// File is a file of code, parsed as a playbook, tasks, variables, metadata or a template.
type File struct {
	Path string
	// Source is nil if the file cannot be read.
	Source *source.File
	// Problem says why all or part of the file could not be checked.
	Problem     string
	ProblemKind diag.UncheckedKind
	// Syntax is set when the problem is that it is not valid YAML.
	Syntax *yamlsrc.Error
	Uses   []*Use
	// Texts are all the templates and conditions in the file that parse.
	Texts []*Text
	// Defines are all the variables that the file defines, at any depth.
	Defines []*Var
	// Routed are the tasks with a loop or a delegate_to.
	Routed []*Task

	// Plays are the content of a playbook.
	Plays []*Play
	// Vars are the content of a vars file.
	Vars Vars
	// Template is the content of a template, and nil if it holds no Jinja.
	Template *Text

	taskList []*Task
	// delimited are the template tasks that choose other delimiters.
	delimited   []*Task
	collections []string
	// repeats is a role's allow_duplicates.
	repeats bool
	// validations are the tasks that check a role's arguments, by entry point.
	validations map[string]*Task
}

type fileKind uint8

const (
	playbookFile fileKind = iota
	tasksFile
	varsFile
	metaFile
	templateFile
)

type fileKey struct {
	path string
	kind fileKind
}

// Library parses each file once. It is safe for concurrent use, and what it returns must not be changed.
type Library struct {
	// MayAppear reports whether a path that is missing may exist where Ansible runs. Set it before the first use.
	MayAppear func(path string) bool

	tree   *source.Tree
	files  memo.Map[fileKey, *File]
	roles  memo.Map[string, *Role]
	values memo.Map[*yamlsrc.Node, *File]
	named  memo.Map[namedValue, *File]
	globs  memo.Map[globKey, []string]
}

// NewLibrary returns a library that reads from tree.
func NewLibrary(tree *source.Tree) *Library {
	return &Library{tree: tree, MayAppear: func(string) bool { return false }}
}

// Playbook reads path as a playbook.
func (l *Library) Playbook(path string) *File { return l.file(path, playbookFile) }

// VarsFile reads path as a file of variables.
func (l *Library) VarsFile(path string) *File { return l.file(path, varsFile) }

// TasksFile reads path as a list of tasks.
func (l *Library) TasksFile(path string) *File { return l.file(path, tasksFile) }

// TemplateFile reads path as a template.
func (l *Library) TemplateFile(path string) *File { return l.file(path, templateFile) }

func (l *Library) file(path string, kind fileKind) *File {
	return l.files.Get(fileKey{path, kind}, func() *File {
		text, err := l.tree.Read(path)
		if err != nil {
			return &File{Path: path, Problem: "cannot be read: " + err.Error(), ProblemKind: diag.Unreadable}
		}
		return source.Parsed(text, kind, kind.read)
	})
}

func (kind fileKind) read(text *source.File) *File {
	f := &File{Path: text.Path, Source: text}
	switch {
	case yamlsrc.IsVault(text):
		f.Problem, f.ProblemKind = "is encrypted", diag.Encrypted
	case kind == templateFile:
		f.readTemplate(jinja.Syntax{})
	default:
		f.readYAML(kind)
	}
	return f
}

func (f *File) readYAML(kind fileKind) {
	root, err := yamlsrc.ParseOnce(f.Source)
	if err != nil {
		f.Problem, f.ProblemKind = "does not parse: "+err.Error(), diag.Unreadable
		if syntax, ok := errors.AsType[*yamlsrc.Error](err); ok {
			f.Syntax = syntax
			line := syntax.Span.From().Line
			f.Problem = fmt.Sprintf("%s at line %d: %s", syntaxProblem(syntax.Limit), line, syntax.Message)
			f.ProblemKind = syntaxKind(syntax.Limit)
		}
		return
	}
	if !f.fits(root, kind) {
		return
	}
	switch kind {
	case playbookFile:
		for _, item := range itemsOf(root) {
			if root.IsList() && item.IsMap() && (hasHosts(item) || importOf(item) != nil) {
				f.Plays = append(f.Plays, f.play(item))
			}
		}
		// The bare include of old releases also appears among tasks.
		if len(f.Plays) < len(itemsOf(root)) && !slices.ContainsFunc(root.Items, hasHosts) &&
			!strings.Contains(f.Source.Text, "import_playbook") {
			f.Plays = nil
		}
	case tasksFile:
		if root.IsList() {
			f.taskList = f.tasks(root)
		}
	case varsFile:
		f.Vars = f.vars(root)
	case metaFile:
		f.collections = textsOf(root.Get("collections"))
		f.repeats = keywordOf(root.Get("allow_duplicates")) == On
		f.validations = validations(root.Get("argument_specs"))
		for _, dependency := range itemsOf(root.Get("dependencies")) {
			f.taskList = append(f.taskList, f.roleEntry(dependency))
		}
	}
}

func hasHosts(item *yamlsrc.Node) bool { return item.Get("hosts") != nil }

var namesSomething = memo.Regexp(`\b(groups|group_names|hostvars)\b`)

// unparsedJinja records a text that does not parse, if that may hide a name.
func (f *File) unparsedJinja(t *Text, err error) {
	syntax, ok := errors.AsType[*jinja.Error](err)
	if ok && f.Problem == "" && (syntax.Limit || namesSomething().MatchString(t.Source)) {
		at := min(syntax.Offset, len(t.Source))
		f.Problem = fmt.Sprintf("has Jinja that %s at line %d: %s", syntaxProblem(syntax.Limit),
			t.SpanOf(at, at).From().Line, syntax.Message)
		f.ProblemKind = syntaxKind(syntax.Limit)
	}
}

func syntaxProblem(isPastLimit bool) string {
	if isPastLimit {
		return "is not read"
	}
	return "does not parse"
}

func syntaxKind(isPastLimit bool) diag.UncheckedKind {
	if isPastLimit {
		return diag.OverLimit
	}
	return diag.Unreadable
}

var hostsKey = memo.Regexp(`(?:^|[\n\r\x{feff}])[- ] hosts:`)

// IsPlaybook reports whether the file at path holds plays. A file that does not parse counts if it has a hosts key.
func (l *Library) IsPlaybook(path string) bool {
	text, err := l.tree.Read(path)
	if err != nil {
		return false
	}
	if yamlsrc.IsUTF16(text) { // Ansible cannot read it, which must be reported. Without the zero bytes it is ASCII.
		ascii := strings.ReplaceAll(text.Text[2:], "\x00", "")
		hasPlay := hostsKey().MatchString(ascii) || strings.Contains(ascii, "import_playbook:")
		return looksLikePlaybook(ascii) && hasPlay
	}
	if !looksLikePlaybook(text.Text) {
		return false
	}
	f := l.Playbook(path)
	if len(f.Plays) == 0 {
		return f.Problem != "" && hostsKey().MatchString(text.Text)
	}
	return slices.ContainsFunc(f.Plays, func(p *Play) bool {
		return p.Import != nil || len(p.tasks) > 0 || p.Hosts != nil && p.Hosts.str != nil
	})
}

// looksLikePlaybook avoids parsing most other files: a playbook is a list that names hosts or imports.
func looksLikePlaybook(text string) bool {
	for rest := strings.TrimPrefix(text, source.BOM); ; {
		rest = strings.TrimLeft(rest, " \t"+lineEnds)
		switch {
		case rest == "":
			return false
		case rest[0] == '#' || rest[0] == '%':
			rest = strings.TrimLeftFunc(rest, func(r rune) bool { return !strings.ContainsRune(lineEnds, r) })
		// A tag, an anchor, or the start of the document.
		case rest[0] == '!' || rest[0] == '&' || strings.HasPrefix(rest, "---"):
			rest = strings.TrimLeftFunc(rest, func(r rune) bool { return !unicode.IsSpace(r) })
		default:
			return (rest[0] == '-' || rest[0] == '[') &&
				(strings.Contains(text, "hosts") || strings.Contains(text, "import_playbook") ||
					strings.Contains(text, "include:"))
		}
	}
}

// lineEnds are those of YAML 1.1.
const lineEnds = "\n\r\u0085\u2028\u2029"

// Value reads a variable's value that is written outside the project's code, as in an inventory.
// The result is a file of that one variable.
func (l *Library) Value(name string, n *yamlsrc.Node) *File {
	return l.named.Get(namedValue{name, n}, func() *File { return l.value(name, n) })
}

// value parses a node once, even if aliases give it several names.
func (l *Library) value(name string, n *yamlsrc.Node) *File {
	f := l.values.Get(n, func() *File {
		f := &File{Source: n.Span().File, Path: n.Span().Path()}
		if f.Defines = []*Var{{}}; f.fits(n, varsFile) {
			f.Defines[0].Data = f.data(n)
		}
		return f
	})
	named := &File{
		Path: f.Path, Source: f.Source, Uses: f.Uses, Texts: f.Texts, Problem: f.Problem, ProblemKind: f.ProblemKind,
	}
	named.define(&named.Vars, name, f.Defines[0].Data)
	return named
}

type namedValue struct {
	name string
	node *yamlsrc.Node
}

// StringValue is like Value for a string that is not from YAML, and whose key is at key.
func StringValue(name, text string, key source.Span) *File {
	s := Snippet{Source: text, file: source.NewFile(key.Path(), text)}
	if key.File != nil && !key.IsName() {
		rest := key.File.Text[key.End:max(key.End, key.File.Line(key.From().Line).End)]
		if at := strings.Index(rest, text); at >= 0 {
			s.file, s.offset = key.File, key.End+at
		}
	}
	f := &File{Path: key.Path(), Source: key.File}
	f.define(&f.Vars, name, f.stringData(s))
	if s.file != key.File { // Escapes hide where the names are.
		for _, use := range f.Uses {
			use.Span = key
		}
	}
	return f
}
