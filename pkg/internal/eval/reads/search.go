package reads

import (
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// withoutMentions returns the names that nothing in the project, or near it, mentions. Each name is searched for once,
// however many inventories set it.
func (x *Index) withoutMentions(names []string) []string {
	x.mentionsLock.Lock()
	defer x.mentionsLock.Unlock()
	isNew := func(name string) bool { _, isKnown := x.isMentioned[name]; return !isKnown }
	if fresh := lists.Keep(names, isNew); len(fresh) > 0 {
		wanted := newWordSet(fresh)
		x.searchEverywhere(wanted)
		for _, name := range fresh {
			x.isMentioned[name] = !wanted.has[name]
		}
	}
	return lists.Keep(names, func(name string) bool { return !x.isMentioned[name] })
}

// searchEverywhere removes from wanted the words that anything in the project, or near it, mentions.
func (x *Index) searchEverywhere(wanted *wordSet) {
	x.searchSources(wanted)
	m := &mentions{visit: wanted.remove, only: wanted.occursIn, isCode: true}
	for _, file := range x.project.Files {
		if file.Source != nil && !x.sources()[file.Path] && wanted.occursIn(file.Source.Text) {
			m.inCode(file)
		}
	}
	x.searchNearby(wanted)
}

// searchSources removes from wanted the words that the sources of the project's inventories mention.
func (x *Index) searchSources(wanted *wordSet) {
	maps.DeleteFunc(wanted.has, func(word string, _ bool) bool { return x.sourceWords()[word] })
}

func (x *Index) findSourceWords() map[string]bool {
	found := map[string]bool{}
	m := &mentions{visit: func(word string) { found[word] = true }}
	for path := range x.sources() {
		if file, err := x.project.Tree().Read(path); err == nil {
			m.inSource(file)
		}
	}
	return found
}

// searchNearby removes from wanted the words that are mentioned in files that the project does not load.
func (x *Index) searchNearby(wanted *wordSet) {
	if len(wanted.has) == 0 {
		return
	}
	for _, folder := range x.nearby() {
		folder.search(wanted, x.loaded())
	}
}

func (x *Index) findLoaded() map[string]bool {
	loaded := maps.Clone(x.sources())
	for _, file := range x.project.Files {
		loaded[file.Path] = true
	}
	return loaded
}

func (x *Index) findSources() map[string]bool {
	sources := map[string]bool{}
	for _, inv := range x.project.Inventories {
		for _, path := range inv.Files {
			sources[path] = true
		}
	}
	return sources
}

// mentionsOf returns the words of a file of code that may read a variable.
func (x *Index) mentionsOf(file *playbook.File) []string {
	return x.words.Get(file, func() []string {
		found := map[string]bool{}
		(&mentions{visit: func(word string) { found[word] = true }, isCode: true}).inCode(file)
		return slices.Collect(maps.Keys(found))
	})
}
