// Package reads finds where a project reads its variables.
//
// It answers at two levels. A read is certain: parsed Jinja names the variable. A mention may be a read: the name is an
// attribute, a string, or a word in a plugin.
// A variable is unread only if it has neither, and no computed name fits it.
package reads

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/closure"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Index holds the reads of one project. Each part is built on first use. It is safe for concurrent use.
type Index struct {
	project *project.Project

	// read holds the Reads of all texts.
	read           func() map[string]bool
	byName         func() map[string][]*playbook.Text
	similar        func() *similar.Index
	computed       func() []Computed
	computedByFile func() map[*source.File][]Computed
	// definitions gives the texts in the values of each variable, and the text of each template under its TemplateKey.
	definitions func() map[string][]*playbook.Text
	defaults    func() map[string][]*playbook.Var
	// sources are the paths of the inventories' sources, and loaded are those and the paths of the code.
	sources, loaded func() map[string]bool
	sourceWords     func() map[string]bool
	// complete has the inventories for which SeesAllCode holds.
	complete func() map[*project.Inventory]bool
	nearby   func() []*folder
	// named, dependents and readers serve ByTasks, Dependents and ByPlay.
	named, dependents *closure.Graph[string, string]
	readers           *closure.Graph[reader, reader]

	settings, unread memo.Map[*project.Inventory, []Setting]
	settingsByFile   memo.Map[*project.Inventory, map[fileAndName]bool]
	byText           memo.Map[*playbook.Text, []Read]
	byTasks          memo.Map[*playbook.Body, closure.Set[string]]
	steps            memo.Map[*playbook.Body, stepIndex]
	byPlay           memo.Map[playKey, *Set]
	words            memo.Map[*playbook.File, []string]

	mentionsLock sync.Mutex
	isMentioned  map[string]bool
}

type indexKey struct{ project *project.Project }

// Of returns the index of a loaded project. It is the same for every caller.
func Of(p *project.Project) *Index {
	return project.Shared(p, indexKey{p}, func() *Index {
		x := &Index{project: p, isMentioned: map[string]bool{}}
		x.read, x.byName = sync.OnceValue(x.findRead), sync.OnceValue(x.findByName)
		x.similar, x.computed = sync.OnceValue(x.findSimilar), sync.OnceValue(x.findComputed)
		x.definitions, x.computedByFile = sync.OnceValue(x.findDefinitions), sync.OnceValue(x.findComputedByFile)
		x.named, x.dependents = closure.New(x.expandNamed), closure.New(x.expandDependent)
		x.readers = closure.New(x.expandReader)
		x.defaults, x.sources = sync.OnceValue(x.findDefaults), sync.OnceValue(x.findSources)
		x.complete, x.nearby = sync.OnceValue(x.findComplete), sync.OnceValue(x.findNearby)
		x.loaded, x.sourceWords = sync.OnceValue(x.findLoaded), sync.OnceValue(x.findSourceWords)
		return x
	})
}

func (x *Index) findRead() map[string]bool {
	read := map[string]bool{}
	for _, file := range x.project.Files {
		for _, text := range file.Texts {
			for _, name := range text.Reads {
				read[name] = true
			}
		}
	}
	return read
}

func (x *Index) findDefinitions() map[string][]*playbook.Text {
	texts := map[string][]*playbook.Text{}
	for _, file := range x.project.Files {
		for _, v := range file.Defines {
			if v.Data != nil && len(v.Data.Texts) > 0 {
				texts[v.Name] = append(texts[v.Name], v.Data.Texts...)
			}
		}
		if file.Template != nil {
			key := playbook.TemplateKey(file.Path)
			texts[key] = append(texts[key], file.Template)
		}
	}
	return texts
}

// Roles returns the roles that the playbooks use.
func (x *Index) Roles() []*playbook.Role {
	var roles []*playbook.Role
	for _, program := range x.project.Programs {
		for _, slot := range program.Plays {
			roles = append(roles, program.Body(slot.Play).Roles...)
		}
	}
	return lists.Unique(roles)
}

func (x *Index) findDefaults() map[string][]*playbook.Var {
	defaults := map[string][]*playbook.Var{}
	for _, role := range x.Roles() {
		for name, v := range role.Defaults() {
			defaults[name] = append(defaults[name], v.All()...)
		}
	}
	return defaults
}

// IsRead reports whether parsed Jinja names a variable. If it does not, the variable may still be read: see Unread.
func (x *Index) IsRead(name string) bool { return x.read()[name] }

// Names returns, in no order, the variables that the code reads. The local variables of templates are among them.
func (x *Index) Names() []string {
	isTemplate := func(name string) bool { return strings.Contains(name, "/") }
	return slices.DeleteFunc(slices.Collect(maps.Keys(x.byName())), isTemplate)
}

// Defaults returns the definitions of a variable in the defaults of the roles that the playbooks use.
func (x *Index) Defaults(name string) []*playbook.Var { return x.defaults()[name] }

// LookAlikes returns the variables that the code reads and that name may be a misspelling of, the likeliest first.
func (x *Index) LookAlikes(name string) []string {
	return lists.Map(x.similar().Find(name), func(match similar.Match) string { return match.Name })
}

func (x *Index) findSimilar() *similar.Index { return similar.NewIndex(x.Names(), nil) }
