package inventory

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// Options say where and how sources are read. Tree and Config are required.
type Options struct {
	Tree   *source.Tree
	Config *ansiblecfg.Config
	// Dir is the working directory.
	Dir string
	// Renames, if set, returns known changes of group names, for suggestions.
	Renames func() []similar.Rename
	// Snapshot is the output of invcheck snapshot, ansible-inventory --list or a script. It replaces every source that
	// is not run or read.
	Snapshot   *source.File
	RunScripts bool
	// MayAppear, if set, reports whether a path that is missing may exist where Ansible runs.
	MayAppear func(path string) bool
	// ExtraVars are all that -e gives, for use_extra_vars. They are nil if the command line is not known.
	ExtraVars *value.Map
	// Overrides, if set, returns the project's own filters, tests and lookups. An expression that uses one is unknown.
	Overrides func() jinja.Overrides
}

// Load reads sources, as -i takes them, into one inventory.
//
// Ansible stops at a file's first fault and keeps what it has read so far, and so does the first pass here.
// If a source failed, a second pass reads past every fault. That gives all the findings, and the recovered graph.
func Load(ctx context.Context, sources []string, o Options) *Inventory {
	in := &input{ctx: ctx, Options: o}
	if o.Snapshot != nil {
		in.withoutSnapshot = in.loadWithoutSnapshot(sources)
	}
	return in.load(sources)
}

func (in *input) load(sources []string) *Inventory {
	first := newLoader(in, nil)
	first.readAll(sources)
	if !first.Failed {
		first.check()
		return first.Inventory
	}
	second := newLoader(first.input, first.failed)
	second.readAll(sources)
	second.check()
	if !slices.ContainsFunc(second.Findings, func(f diag.Finding) bool { return f.Certainty == diag.Certain }) {
		second.Findings = append(second.Findings, first.refusals...)
	}
	second.Failed = false
	first.Findings, first.Unchecked, first.Commented, first.recovered = second.Findings, second.Unchecked,
		second.Commented, second.Inventory
	first.noteStop()
	return first.Inventory
}

// input is what the two passes share.
type input struct {
	Options
	ctx       context.Context
	documents memo.Map[*source.File, document]
	scripts   memo.Map[scriptCall, scriptOutput]
	// withoutSnapshot is what the sources give without the snapshot. It is nil if there is none.
	withoutSnapshot *Inventory
}

// loader is one pass over the sources.
type loader struct {
	// underOtherConfig is set while a file is read that needs other settings than those in force.
	underOtherConfig bool
	*Inventory
	*input

	// toRecover holds the files that failed in the first pass. failed holds those that fail in this one.
	toRecover, failed map[string]bool
	// recovering is set while a file is read with error recovery. stopped is set once Ansible would reject the file.
	recovering, stopped bool
	// commaInPath is set while a source is read that was given as a relative path with a comma.
	commaInPath bool
	// refusals say why the last plugin rejected each failed source.
	refusals []diag.Finding
	reported map[findingPlace]bool
	counts   map[findingKind]int
	// template is set when the source is a template with its placeholders blanked out.
	template *template

	edges       map[[2]*Group]bool
	cycles      int
	rangeBudget int64
	oneName     [1]string
	snapshot    snapshotState

	// The rest is evidence for the checks that need every source.
	isINI      map[*source.File]bool
	undeclared []*pendingGroup
	latePorts  []latePort
	// misdirectedVars holds the variables that were written for a host but set on the group of the same name.
	misdirectedVars map[*Group][]string
	ignored         []ignoredFile
	// explained holds the names of groups that have a finding already.
	explained  map[string]bool
	lookAlikes *similar.Index
}

func newLoader(in *input, toRecover map[string]bool) *loader {
	inv := &Inventory{
		groupByName: map[string]*Group{}, hostByName: map[string]HostID{}, tree: in.Tree, config: in.Config,
	}
	inv.byRank = sync.OnceValue(inv.rankGroups)
	l := &loader{
		Inventory: inv, input: in, toRecover: toRecover, failed: map[string]bool{},
		reported: map[findingPlace]bool{}, counts: map[findingKind]int{},
		edges: map[[2]*Group]bool{}, rangeBudget: int64(rangeHosts.Max()),
		isINI: map[*source.File]bool{}, misdirectedVars: map[*Group][]string{}, explained: map[string]bool{},
	}
	l.link(l.addGroup(Mention{Name: All}), l.addGroup(Mention{Name: Ungrouped}))
	return l
}

func (l *loader) readAll(sources []string) {
	paths := make([]string, len(sources))
	for i, text := range sources {
		paths[i] = source.Abs(l.Dir, text)
		switch {
		case l.Tree.IsDir(paths[i]):
			l.VarsDirs = append(l.VarsDirs, paths[i])
		case l.Tree.IsFile(paths[i]) && (filepath.IsAbs(text) || !strings.Contains(text, ",")):
			l.VarsDirs = append(l.VarsDirs, filepath.Dir(paths[i]))
		}
	}
	parsed := l.toRecover != nil || l.Snapshot != nil
	for i, text := range sources {
		if strings.Contains(text, ",") && l.Tree.Entry(paths[i]).Kind == source.Missing {
			parsed = l.readHostList(text) || parsed
		} else {
			l.commaInPath = strings.Contains(text, ",") && !filepath.IsAbs(text)
			parsed = l.readPath(paths[i], nil) || parsed
		}
	}
	l.readSnapshot()
	l.checkUndeclared()
	if parsed {
		l.reconcile()
	}
	if l.snapshot.isRead {
		l.dropCopiedVars()
		l.checkSnapshot()
	}
}

// try runs one plugin and reports whether it succeeds. If not, its findings move to refusals, but the groups and hosts
// that it added stay.
func (l *loader) try(read func()) bool {
	start, outer := len(l.Findings), l.stopped
	l.stopped = false
	read()
	ok := !l.stopped
	if !ok {
		l.refusals = append(l.refusals[:0], l.Findings[start:]...)
		l.Findings = l.Findings[:start]
		for _, f := range l.refusals {
			delete(l.reported, findingPlace{f.Span, f.Rule, f.Message})
			l.counts[findingKind{f.Span.Path(), f.Rule, f.Certainty}]--
		}
	}
	l.stopped = outer
	return ok
}

// fail records a source that no plugin accepts, and returns false.
func (l *loader) fail(path, format string, args ...any) bool {
	l.Failed = true
	l.report(diag.Certain, sourceFault(path, format, args...))
	return false
}

// sourceFault returns a fault of a whole source. The message starts with the source's name.
func sourceFault(path, format string, args ...any) *fault {
	name := filepath.Base(path)
	return newFault(RuleUnparsedSource, source.NameOf(path), name, "%s "+format, append([]any{quote(name)}, args...)...)
}

// hostListPath is the path shown for a list of hosts on the command line.
const hostListPath = "--inventory"

// readHostList reads a source such as "a,b:22".
func (l *loader) readHostList(text string) bool {
	i := slices.IndexFunc(l.enabledPlugins(), func(p plugin) bool {
		return p == hostListPlugin || p == rangeListPlugin
	})
	if i < 0 {
		return l.fail(text, "is a list of hosts, but the host_list plugin is not enabled")
	}
	l.someParsed = true
	f, withRanges := source.NewFile(hostListPath, text), l.enabledPlugins()[i] == rangeListPlugin
	for start := 0; start < len(text); {
		length := strings.IndexByte(text[start:]+",", ',')
		word := piece{text, 0, len(text)}.sub(start, start+length).trim()
		start += length + 1
		name, port := splitPort(word.text, withRanges)
		names := []string{name}
		if withRanges && strings.Contains(name, "[") {
			expanded, err := expandRanges(name, l.rangeBudget)
			if bad, ok := errors.AsType[*rangeError](err); err == nil || ok && bad.silent ||
				errors.Is(err, errTooManyHosts) {
				names = expanded
			}
			if l.rangeBudget -= int64(len(expanded)); err != nil {
				l.report(diag.Certain,
					newFault(RuleInvalidRange, f.Span(word.start, word.end), name, "host %s %v", quote(name), err))
				l.Failed = l.Failed || errors.Is(err, errTooManyHosts)
			}
		}
		names = slices.DeleteFunc(names, func(name string) bool {
			_, known := l.hostByName[name]
			return known || name == ""
		})
		l.addHosts(l.groupByName[Ungrouped], hostEntry{names, port, f.Span(word.start, word.end)}, nil)
	}
	return true
}
