package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// Limits on what the text and Markdown formats list. The JSON format has all of it.
const (
	shownHosts = 8
	shownNames = 12
	shownItems = 20
	shownRuns  = 40
	// shownPlays is for the plays under one line about hosts.
	shownPlays = 6
)

// item is a line and those under it. The text and Markdown formats differ only in how they quote and indent.
type item struct {
	text  string
	under []item
}

// outliner turns a result into text. quote marks the text that comes from the project.
type outliner struct{ quote func(string) string }

// first describes at most limit things, and counts the others. It never hides just one.
func first[T any](limit int, things []T, describe func(T) item) []item {
	if len(things) <= limit+1 {
		return lists.Map(things, describe)
	}
	return append(
		lists.Map(things[:limit], describe),
		item{text: fmt.Sprintf("and %d more; --format json lists them all", len(things)-limit)},
	)
}

func firstItems(items []item) []item {
	return first(shownItems, items, func(it item) item { return it })
}

func line[T any](describe func(T) string) func(T) item {
	return func(thing T) item { return item{text: describe(thing)} }
}

// section returns an item with those under it, or none if there are none.
func section(title string, under []item) []item {
	if len(under) == 0 {
		return nil
	}
	return []item{{title, under}}
}

// gather puts together the things that have the same key, in the order of the first of each.
func gather[T any, K comparable](things []T, key func(T) K) [][]T {
	var sets [][]T
	at := map[K]int{}
	for _, thing := range things {
		k := key(thing)
		if _, ok := at[k]; !ok {
			at[k], sets = len(sets), append(sets, nil)
		}
		sets[at[k]] = append(sets[at[k]], thing)
	}
	return sets
}

// listKey is a key for gather.
func listKey(all ...[]string) string {
	return strings.Join(lists.Map(all, func(names []string) string { return strings.Join(names, "\x00") }), "\x01")
}

// phrases are the parts of a sentence about lists of names. A part whose list is empty is left out.
type phrases struct {
	outliner
	parts []string
}

func (p phrases) add(lead string, names []string) phrases {
	if len(names) > 0 {
		p.parts = append(p.parts, strings.TrimSpace(lead+" "+p.hosts(names)))
	}
	return p
}

func (p phrases) String() string { return strings.Join(p.parts, "; ") }

func (o outliner) phrases() phrases { return phrases{outliner: o} }

func (o outliner) hosts(names []string) string { return o.quote(report.FoldHosts(names, shownHosts)) }

func (o outliner) names(names []string, limit int) string {
	if len(names) <= limit+1 {
		return o.quote(strings.Join(names, ", "))
	}
	return fmt.Sprintf("%s and %d more", o.quote(strings.Join(names[:limit], ", ")), len(names)-limit)
}

func (o outliner) playAt(name, pattern string, at report.Place) string {
	return fmt.Sprintf("%s (%s)", o.quote(cmp.Or(name, "hosts: "+pattern)), o.quote(at.String()))
}

// variableSets divides variables into sets that one line can name. They must be in the order of orderVariables.
func variableSets(variables []Variable) [][]Variable {
	type key struct {
		variableKey
		playbooks string
	}
	return gather(variables, func(v Variable) key {
		shared := v.key()
		shared.name = ""
		return key{shared, listKey(v.Playbooks)}
	})
}

func (o outliner) variableNames(set []Variable) string {
	return o.names(slices.Compact(lists.Map(set, func(v Variable) string { return v.Name })), shownNames)
}
