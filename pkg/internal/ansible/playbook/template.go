package playbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// syntaxOf returns the delimiters that the arguments of a template task choose, and whether they are all written out.
func syntaxOf(arg func(names ...string) *Data) (syntax jinja.Syntax, isKnown bool) {
	isKnown = true
	read := func(name, usual string) string {
		data := arg(name)
		pieces := piecesOf(data) // A delimiter with braces is often written as {{ '{{{' }}.
		isWritten := pieces != nil && !slices.ContainsFunc(pieces, func(p piece) bool { return p.hole })
		if isKnown = isKnown && (isWritten || data == nil); !isWritten || fold(pieces) == usual {
			return ""
		}
		return fold(pieces)
	}
	syntax.VariableStart, syntax.VariableEnd = read("variable_start_string", "{{"), read("variable_end_string", "}}")
	syntax.BlockStart, syntax.BlockEnd = read("block_start_string", "{%"), read("block_end_string", "%}")
	syntax.CommentStart, syntax.CommentEnd = read("comment_start_string", "{#"), read("comment_end_string", "#}")
	return syntax, isKnown
}

// template reads path as a template with the given delimiters.
func (l *Library) template(path string, syntax jinja.Syntax) *File {
	usual := l.TemplateFile(path)
	if syntax == (jinja.Syntax{}) || usual.Source == nil || usual.ProblemKind == diag.Encrypted {
		return usual
	}
	return source.Parsed(usual.Source, syntax, func(text *source.File) *File {
		f := &File{Path: path, Source: text}
		f.readTemplate(syntax)
		return f
	})
}

func (f *File) readTemplate(syntax jinja.Syntax) {
	if syntax != (jinja.Syntax{}) || jinja.IsTemplated(f.Source.Text) || strings.HasPrefix(f.Source.Text, "#jinja2:") {
		template, err := jinja.ParseFile(f.Source.Text, syntax)
		snippet := Snippet{Source: f.Source.Text, file: f.Source}
		f.Template = f.add(&Text{Snippet: snippet, Template: template, syntax: &syntax}, err)
	}
}

// roleTemplates reads all of a role's templates, each with the delimiters that the role's code renders it with.
func (l *Library) roleTemplates(role *Role, code []*File) []*File {
	dir := source.Join(role.Dir, "templates")
	syntaxes := map[string]jinja.Syntax{}
	var choose func(path string, syntax jinja.Syntax)
	choose = func(path string, syntax jinja.Syntax) {
		if _, isChosen := syntaxes[path]; isChosen {
			return
		}
		syntaxes[path] = syntax
		if text := l.template(path, syntax).Template; text != nil {
			for _, name := range text.includes {
				for _, included := range l.find([]string{dir, source.Dir(path)}, name, source.Regular) {
					choose(included, syntax)
				}
			}
		}
	}
	for _, file := range code {
		for _, task := range file.delimited {
			syntax, _ := syntaxOf(task.Args.Get)
			for _, pieces := range forEachItem(piecesOf(task.Args.Get("src")), task.Loop) {
				for _, path := range l.find([]string{dir, role.Dir}, pathGlob(pieces, "", role), source.Regular) {
					choose(path, syntax)
				}
			}
		}
	}
	return lists.Map(l.filesUnder(dir, map[string]bool{}), func(path string) *File {
		return l.template(path, syntaxes[path])
	})
}

func (b *bodyLinker) templates(step *Step, name *Data) {
	found := b.once(step, name, func() candidates { return b.files(step, name, b.body.searchDirs(step, "templates")) })
	syntax, isKnown := syntaxOf(step.Arg)
	if !isKnown && len(found.paths) > 0 {
		reason := fmt.Sprintf("line %d renders a template whose delimiters are not known until the run",
			step.Task.Span.From().Line)
		b.body.Unchecked = append(b.body.Unchecked,
			diag.Unchecked{Path: step.Task.Span.Path(), Reason: reason, Kind: diag.NamedAtRunTime})
	} else if isKnown && (step.Task.Kind == Template || found.certain || len(found.paths) == 1) {
		for _, path := range found.paths {
			file := b.lib.template(path, syntax)
			step.Templates = append(step.Templates, file)
			b.reachTemplate(file, Inclusion{From: file.Template}, step)
		}
	}
}

// reachTemplate records a template and all that it renders, unless they are among the files of the step's role.
func (b *bodyLinker) reachTemplate(file *File, in Inclusion, at *Step) {
	isOwn := at.Role != nil && at.Role.hasInFolder("templates", file.Path) && slices.Contains(at.Role.Files(), file)
	if !isOwn && !slices.Contains(b.body.Files, file) {
		b.body.Files = append(b.body.Files, file)
		if file.Template != nil {
			b.reachRendered(file.Template, in, at)
		}
	}
}

func (b *bodyLinker) reachRendered(text *Text, in Inclusion, at *Step) {
	for _, name := range text.includes {
		if file := b.body.IncludedTemplate(at, in, name); file != nil {
			b.reachTemplate(file, in, at)
		}
	}
	for _, name := range text.looksUp {
		if file := b.body.LookedUpTemplate(at, name); file != nil {
			b.reachTemplate(file, Inclusion{From: file.Template, ByLookup: true}, at)
		}
	}
}

// TemplateFile returns the template that name means as the src of a step's task, or nil.
func (b *Body) TemplateFile(at *Step, name string) *File {
	if syntax, isKnown := syntaxOf(at.Arg); isKnown {
		return b.findTemplate(b.searchDirs(at, "templates"), name, syntax)
	}
	return nil
}

// LookedUpTemplate returns the template that lookup('template', name) means at a step, or nil.
func (b *Body) LookedUpTemplate(at *Step, name string) *File {
	return b.findTemplate(b.searchDirs(at, "templates"), name, jinja.Syntax{})
}

// Inclusion is the context of a {% include %}.
type Inclusion struct {
	// From is the outermost template, whose folder and delimiters count. It may be nil.
	From *Text
	// ByLookup is set when the template lookup renders From.
	// That searches the folder of From first, and the module last.
	ByLookup bool
}

// IncludedTemplate returns the template that {% include name %} means, or nil.
func (b *Body) IncludedTemplate(at *Step, in Inclusion, name string) *File {
	dirs := b.searchDirs(at, "templates")
	if in.From == nil {
		return b.findTemplate(dirs, name, jinja.Syntax{})
	}
	if own := source.Dir(in.From.Span().Path()); in.ByLookup {
		dirs = slices.Insert(dirs, 0, own)
	} else {
		dirs = append(dirs, source.Join(own, "templates"), own)
	}
	return b.findTemplate(dirs, name, *cmp.Or(in.From.syntax, &jinja.Syntax{}))
}

func (b *Body) findTemplate(dirs []string, name string, syntax jinja.Syntax) *File {
	if paths := b.lib.find(dirs, name, source.Regular); len(paths) == 1 {
		return b.lib.template(paths[0], syntax)
	}
	return nil
}
