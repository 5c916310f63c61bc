package flow_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// recorded is a case of fixtures/runs, whose format fixtures/live/README.md describes.
type recorded struct {
	root string
	// lines are the words of the header's lines, by their first word.
	lines map[string][][]string
	// byTask is set when failures have the place of their task, and not of the lookup.
	byTask      bool
	follower    *flow.Follower
	run         *flow.Run
	differences []string
}

// TestRuns compares the followed runs with what Ansible did.
func TestRuns(t *testing.T) {
	paths, _ := filepath.Glob("../../../../fixtures/runs/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		cases := strings.Split(string(text), "\n=== ")
		for _, c := range cases[1:] {
			header, files, _ := strings.Cut(c, "\n-- ")
			title, header, _ := strings.Cut(header, "\n")
			for _, followed := range []release.Release{release.Newest, release.V217} {
				t.Run(
					strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+title+"/"+followed.String(),
					func(t *testing.T) {
						t.Parallel()
						r := followAs(t, followed, header, cases[0]+"\n-- "+files)
						r.checkPlays()
						r.checkGroups()
						r.checkFailures()
						known := lists.Map(
							r.lines["gives"],
							func(words []string) string { return strings.Join(words, " ") },
						)
						if !slices.Equal(r.differences, known) ||
							(r.lines["differs"] == nil) != (r.lines["gives"] == nil) {
							t.Errorf(
								"differences:\n%s\nknown:\n%s",
								strings.Join(r.differences, "\n"),
								strings.Join(known, "\n"),
							)
						}
					},
				)
			}
		}
	}
}

func follow(t *testing.T, archive string) *recorded {
	return followAs(t, release.Newest, "", archive)
}

func followAs(t *testing.T, followed release.Release, header, archive string) *recorded {
	r := &recorded{root: testtree.Write(t, archive), lines: map[string][][]string{}}
	for line := range strings.Lines(header) {
		key, rest, _ := strings.Cut(line, ":")
		r.lines[key] = append(r.lines[key], strings.Fields(rest))
	}
	if since := r.lines["since"]; since != nil && since[0][0] > followed.String() {
		t.Skip("the case needs a later release")
	}
	r.preferLinesOf(followed)
	w, err := discover.Open(t.Context(), discover.Request{
		Tree: source.NewTree(source.Disk{}), Dir: r.root, Getenv: func(string) string { return "" },
		Sources: []string{"hosts.ini"}, Playbooks: []string{"site.yml"}, Release: &followed,
		ExtraVars: slices.DeleteFunc(slices.Concat(r.lines["args"]...), func(arg string) bool { return arg == "-e" }),
	})
	if err != nil {
		t.Fatal(err)
	}
	r.follower = flow.NewFollower(w.Projects[0])
	r.run = r.follower.Follow(t.Context(), *w.Projects[0].Pairs[0], flow.Options{})
	return r
}

// preferLinesOf puts lines such as "2.17 play:" in the place of those without a release.
func (r *recorded) preferLinesOf(followed release.Release) {
	prefix := followed.String() + " "
	r.byTask = r.lines[prefix+"play"] != nil
	for _, key := range []string{"play", "group", "fails", "forgiven", "differs", "gives"} {
		if own := r.lines[prefix+key]; r.byTask || own != nil {
			r.lines[key] = own
		}
	}
	r.lines["unknown"] = append(r.lines["unknown"], r.lines[prefix+"unknown"]...)
}

func (r *recorded) differ(format string, args ...any) {
	r.differences = append(r.differences, fmt.Sprintf(format, args...))
}

func (r *recorded) isExact() bool { return r.lines["unknown"] == nil }

func (r *recorded) checkPlays() {
	if len(r.run.Plays) != len(r.lines["play"]) {
		r.differ("%d plays, want %d", len(r.run.Plays), len(r.lines["play"]))
		return
	}
	for i, play := range r.run.Plays {
		what, want := fmt.Sprintf("play %d (%s)", i+1, play.Play.Pattern()), r.lines["play"][i]
		r.checkHosts(what, play.Hosts, want)
		if got := r.run.HostNames(play.Order(play.Hosts.Sure)); r.isExact() && !slices.Equal(got, want) {
			r.differ("%s takes %q, want %q", what, got, want)
		}
	}
}

func (r *recorded) checkGroups() {
	changed := map[string]bool{}
	for _, words := range r.lines["group"] {
		changed[words[0]] = true
		_, hosts := r.run.Group(words[0])
		isWild := func(term flow.Term) bool { return term.Wild && term.Name == words[0] }
		if !slices.ContainsFunc(r.run.Plays, func(p *flow.Play) bool { return slices.ContainsFunc(p.Terms, isWild) }) {
			r.checkHosts("group "+words[0], hosts, words[1:])
		}
	}
	for _, name := range r.run.Made() {
		if exists, _ := r.run.Group(name); !changed[name] && exists >= r.forbidden() {
			r.differ("group %s is made at level %d, and Ansible does not make it", name, exists)
		}
	}
}

// forbidden is the lowest level that must not be claimed for what does not happen.
func (r *recorded) forbidden() flow.Level {
	if r.isExact() {
		return flow.Possible
	}
	return flow.Sure
}

func (r *recorded) checkHosts(what string, got flow.Reach, want []string) {
	sure := r.run.HostNames(slices.Collect(got.Sure.All()))
	possible := r.run.HostNames(slices.Collect(got.Possible.All()))
	holds := func(all, part []string) bool {
		return !slices.ContainsFunc(part, func(name string) bool { return !slices.Contains(all, name) })
	}
	isSound := holds(want, sure) && (holds(possible, want) || got.Possible.Has(flow.Anyone))
	if !isSound || r.isExact() && !got.Sure.Equal(got.Possible) {
		r.differ("%s surely has %q and possibly %q, want %q", what, sure, possible, want)
	}
}

func (r *recorded) checkFailures() {
	failures := slices.Clone(r.run.Failures)
	place := func(f *flow.Failure) string {
		span := f.Span
		if f.Stop != nil {
			span = f.Stop.Span
		}
		return fmt.Sprintf("%s:%d", source.Rel(r.root, span.Path()), span.From().Line)
	}
	// take returns the level of the failure at a place. For a template, Ansible gives only the outermost file.
	take := func(at string) (level flow.Level) {
		if r.byTask && len(failures) > 0 {
			at = place(slices.MaxFunc(failures, func(a, b *flow.Failure) int { return int(a.Level) - int(b.Level) }))
		}
		failures = slices.DeleteFunc(failures, func(f *flow.Failure) bool {
			isThere := place(f) == at || !strings.Contains(at, ":") && filepath.Dir(place(f)) == filepath.Dir(at)
			if isThere {
				level = max(level, f.Level)
			}
			return isThere
		})
		return level
	}
	for _, words := range r.lines["fails"] {
		if level := take(words[0]); level < flow.Possible || r.isExact() && level < flow.Sure {
			r.differ("%s fails, and is found at level %d", words[0], level)
		}
	}
	for _, words := range r.lines["forgiven"] {
		if level := take(words[0]); level == flow.Sure || r.isExact() && level < flow.Possible {
			r.differ("%s fails and is forgiven, and is found at level %d", words[0], level)
		}
	}
	for _, words := range r.lines["fails"] {
		for range words[2:] { // Each further host of one task may fail at a lookup of its own.
			if r.byTask {
				take("")
			}
		}
	}
	for _, f := range failures {
		if f.Level >= r.forbidden() {
			r.differ("%s does not fail, and is found at level %d", place(f), f.Level)
		}
	}
}
