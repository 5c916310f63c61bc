package playbook

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// Play is a play, or an import of another playbook.
type Play struct {
	Name string
	// Span is where the play starts.
	Span source.Span
	// Import is the playbook to import, and nil for a real play.
	Import *Data
	// When are the conditions of an import.
	When []*Text
	// Hosts is nil if the key is missing or null.
	Hosts *Data
	// Terms are the terms of Hosts, as far as they are known without a run.
	Terms []*Use
	// Overridden are earlier `hosts` keys, each with the key that replaces it.
	Overridden []yamlsrc.Duplicate
	Vars       Vars
	// Local is set by connection: local.
	Local bool
	// Serial is set when the play runs in batches.
	Serial  bool
	RunOnce Keyword
	// Order is the keyword of that name.
	Order string
	// Strategy, SerialKeyword and OrderKeyword are nil if they are not given.
	Strategy, SerialKeyword, OrderKeyword *Data
	// GathersFacts is the keyword gather_facts.
	GathersFacts Keyword
	// Keywords are those that the play's tasks inherit. An import has only its tags.
	Keywords *Keywords
	// Rendered are the templates in the keywords that Play.post_validate renders before the play starts, and
	// NameText is that of its name.
	Rendered []*Text
	NameText *Text

	ignoresErrors   bool
	tags            *yamlsrc.Node
	varsFiles       *Data
	tasks, handlers []*Task
}

// Pattern returns the play's hosts as written, with the items of a list joined by commas.
func (p *Play) Pattern() string {
	var items []string
	for _, item := range p.Hosts.Items() {
		if item.str != nil {
			items = append(items, item.str.Source)
		}
	}
	return strings.Join(items, ",")
}

// IsCompatibilityPlay reports whether the play only puts the hosts of one group into another.
func (p *Play) IsCompatibilityPlay() bool {
	moves := func(t *Task) bool {
		_, isLiteral := t.Args.Get("key").Literal()
		return t.Kind == GroupBy && isLiteral && len(t.When) == 0
	}
	return len(p.Terms) == 1 && len(p.tasks) > 0 &&
		!slices.ContainsFunc(p.tasks, func(t *Task) bool { return !moves(t) })
}

func importOf(n *yamlsrc.Node) *yamlsrc.Node {
	for _, pair := range n.Pairs {
		if key := jinja.ShortName(pair.Key.Text); key == "import_playbook" || key == "include" {
			return pair.Value
		}
	}
	return nil
}

func (f *File) play(n *yamlsrc.Node) *Play {
	p := &Play{Span: n.Span(), Vars: f.vars(n.Get("vars")), tags: n.Get("tags")}
	first := len(f.Uses)
	p.Keywords = noKeywords.with(f.keywords(n))
	if name := n.Get("name"); name != nil {
		p.Name, p.NameText = name.Text, f.templatedData(name).Text()
	}
	if target := importOf(n); target.IsString() {
		include := &Task{Kind: IncludeTasks}
		f.inlineArgs(include, snippetOf(target))
		for _, arg := range include.Args {
			if arg.Name != freeForm {
				f.define(&p.Vars, arg.Name, arg.Data)
			}
		}
		p.Import, p.When = include.Args.Get(freeForm), f.conditions(n.Get("when"))
		if p.Import != nil {
			p.varsFiles = f.data(n.Get("vars_files"))
			return p
		}
	}
	f.playHosts(p, n)
	f.playBody(p, n)
	for _, use := range f.Uses[first:] { // Only hosts of the group run its tasks.
		use.Guarded = use.Guarded || use.Play != p && len(p.Terms) == 1 && use.Name != "" && use.Name == p.Terms[0].Name
	}
	return p
}

func (f *File) playHosts(p *Play, n *yamlsrc.Node) {
	if hosts := n.Get("hosts"); !hosts.IsNull() {
		p.Hosts = f.data(hosts)
	}
	for _, item := range p.Hosts.Items() {
		p.Terms = append(p.Terms, termUses(piecesOf(item))...)
	}
	if !f.withinNames(len(p.Terms), p.Hosts.Span) {
		// As a template that is not known.
		p.Hosts, p.Terms = &Data{str: &Snippet{node: n.Get("hosts")}, Texts: []*Text{{}}}, nil
	}
	for _, term := range p.Terms {
		term.Play = p
	}
	join(p.Terms)
	f.Uses = append(f.Uses, p.Terms...)
	for _, duplicate := range n.Duplicates() {
		if duplicate.Later.Key.Text == "hosts" && !duplicate.Merged {
			p.Overridden = append(p.Overridden, duplicate)
		}
	}
}

func (f *File) playBody(p *Play, n *yamlsrc.Node) {
	connection := n.Get("connection")
	p.Local = connection.IsString() && jinja.ShortName(connection.Text) == "local"
	p.Serial, p.RunOnce = !n.Get("serial").IsNull(), keywordOf(n.Get("run_once"))
	p.ignoresErrors = keywordOf(n.Get("ignore_errors")) > Off
	p.GathersFacts = keywordOf(n.Get("gather_facts"))
	for _, key := range []string{
		"serial", "order", "strategy", "max_fail_percentage",
		"gather_facts", "gather_subset", "gather_timeout", "force_handlers",
	} {
		data := f.data(n.Get(key))
		p.Rendered = append(p.Rendered, data.texts()...)
		switch key {
		case "order":
			p.Order, _ = data.scalar()
			p.OrderKeyword = data
		case "serial":
			p.SerialKeyword = data
		case "strategy":
			p.Strategy = data
		}
	}
	p.varsFiles = f.data(n.Get("vars_files"))
	for _, prompt := range itemsOf(n.Get("vars_prompt")) {
		if name := prompt.Get("name"); name != nil {
			f.define(&p.Vars, name.Text, nil)
		}
	}
	p.tasks = f.tasks(n.Get("pre_tasks"))
	for _, role := range itemsOf(n.Get("roles")) {
		p.tasks = append(p.tasks, f.roleEntry(role))
	}
	p.tasks = slices.Concat(p.tasks, f.tasks(n.Get("tasks")), f.tasks(n.Get("post_tasks")))
	p.handlers = f.tasks(n.Get("handlers"))
}

func textsOf(list *yamlsrc.Node) []string {
	var texts []string
	for _, item := range itemsOf(list) {
		texts = append(texts, item.Text)
	}
	return texts
}
