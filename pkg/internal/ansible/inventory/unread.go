package inventory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Unread is a source that was not run or read, and the names that it may add.
type Unread struct {
	Path string
	// Plugin is as the file names it. It is "" for a script, an encrypted file and the like.
	Plugin string
	Kind   diag.UncheckedKind
	// Cause says what the source is and why it was left out.
	Cause string

	advice string
	groups []offer
	hosts  hostNames
}

// unknownSource is an Unread that may add any name.
func unknownSource(path string, kind diag.UncheckedKind, cause string) *Unread {
	return &Unread{
		Path: path, Kind: kind, Cause: cause, groups: []offer{newOffer(anyName, asWritten, source.NameOf(path))},
		hosts: anyHosts,
	}
}

// GroupGlobs returns the names and families of the groups that u may add, each once.
func (u *Unread) GroupGlobs() []string {
	globs := lists.Map(u.groups, offer.glob)
	slices.Sort(globs)
	return slices.Compact(globs)
}

func (u *Unread) advise(advice string) *Unread {
	u.advice = advice
	return u
}

// hostNames says which hosts a source may add.
type hostNames uint8

const (
	noHosts hostNames = iota
	// dottedHosts are DNS names and addresses.
	dottedHosts
	anyHosts
)

// Breadth is how precisely a source's settings describe a name.
type Breadth uint8

const (
	// AnyName means that the source could add any name.
	AnyName Breadth = iota
	// InFamily is a name that fits one such as role_*.
	InFamily
	// ExactName is a name that the settings contain, or that is built in.
	ExactName
)

// Supply describes how an unread source may add a name.
type Supply struct {
	Source  *Unread
	Breadth Breadth
	// Glob is the name, the family, or "*". Span is the setting that gives it.
	Glob string
	Span source.Span
}

// spelling is how a plugin rewrites the characters of a group's name.
type spelling string

const (
	// safeSpelling is to_safe_group_name with force.
	safeSpelling spelling = "safe"
	asWritten    spelling = "as_written"
	// asciiSpelling drops spaces, and replaces all else but ASCII letters and digits.
	asciiSpelling spelling = "ascii"
	// keepsHyphens replaces all but ASCII letters, digits and hyphens.
	keepsHyphens spelling = "keeps_hyphens"
)

func (s spelling) or(otherwise spelling) spelling { return cmp.Or(s, otherwise) }

func (s spelling) apply(name string) string {
	switch s {
	case asWritten:
		return name
	case safeSpelling:
		return SafeName(name)
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ' && s == asciiSpelling:
			return -1
		case r < 0x80 && isWordChar(r), r == '-' && s == keepsHyphens:
			return r
		}
		return '_'
	}, name)
}

const anyName = "*"

// offer is a group name, or a family of names with the same prefix and suffix, as a plugin spells it.
type offer struct {
	start, end string
	breadth    Breadth
	spelling   spelling
	span       source.Span
	// isBuiltIn is set if the plugin makes it without being told to.
	isBuiltIn bool
}

func newOffer(glob string, s spelling, at source.Span) offer {
	start, _, isOpen := strings.Cut(glob, anyName)
	if !isOpen {
		return offer{start: s.apply(glob), breadth: ExactName, spelling: s, span: at}
	}
	end := glob[strings.LastIndex(glob, anyName)+1:]
	// A digit is replaced only at the start of a name, so a letter is put before the suffix.
	o := offer{start: s.apply(start), end: s.apply("x" + end)[1:], spelling: s, span: at}
	if o.start+o.end != "" {
		o.breadth = InFamily
	}
	return o
}

func (o offer) glob() string {
	if o.breadth == ExactName {
		return o.start
	}
	return o.start + anyName + o.end
}

func (o offer) gives(name string) bool {
	if o.breadth == ExactName {
		return name == o.start
	}
	rest, starts := strings.CutPrefix(name, o.start)
	return starts && strings.HasSuffix(rest, o.end) && o.spelling.apply(name) == name
}

// supply returns the most specific offer for which passes is true.
func (inv *Inventory) supply(passes func(offer) bool) (best Supply, ok bool) {
	for _, u := range inv.unread() {
		for _, o := range u.groups {
			if (!ok || o.breadth > best.Breadth) && passes(o) {
				best, ok = Supply{u, o.breadth, o.glob(), o.span}, true
			}
		}
	}
	return best, ok
}

// unread returns Unread. If a caller has set Open without naming a source, it returns one that may add any name.
func (inv *Inventory) unread() []*Unread {
	if inv.Open && len(inv.Unread) == 0 {
		return []*Unread{unknownSource("", diag.OtherKind, "")}
	}
	return inv.Unread
}

// MayAddGroup reports whether an unread source may create a group or add hosts directly to it. Of several such sources
// it returns the most specific.
func (inv *Inventory) MayAddGroup(name string) (Supply, bool) {
	return inv.supply(func(o offer) bool { return o.gives(name) })
}

// MayAddAnyGroup reports whether an unread source may create groups that its settings do not describe. Even then,
// MayAddGroup is false for a name that its plugin would rewrite.
func (inv *Inventory) MayAddAnyGroup() (Supply, bool) {
	return inv.supply(func(o offer) bool { return o.breadth == AnyName })
}

// AsPluginNames returns a plugin's spelling of a name that no source can add as written, such as role_web_server for
// role_web-server.
func (inv *Inventory) AsPluginNames(name string) (string, Supply, bool) {
	if _, ok := inv.MayAddGroup(name); ok {
		return "", Supply{}, false
	}
	var respelt string
	s, ok := inv.supply(func(o offer) bool {
		if !o.gives(o.spelling.apply(name)) {
			return false
		}
		respelt = o.spelling.apply(name)
		return true
	})
	return respelt, s, ok
}

// UnreadGroupNames returns the exact names of the groups that only unread sources may add.
func (inv *Inventory) UnreadGroupNames() []string {
	var names []string
	for _, u := range inv.Unread {
		for _, o := range u.groups {
			if o.breadth == ExactName && inv.Group(o.start) == nil {
				names = append(names, o.start)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// MayAddHost reports whether an unread source may add a host. Settings never name hosts, so the Breadth is AnyName.
func (inv *Inventory) MayAddHost(name string) (Supply, bool) {
	for _, u := range inv.unread() {
		if u.hosts == anyHosts || u.hosts == dottedHosts && strings.ContainsAny(name, ".:") {
			return Supply{Source: u, Glob: anyName, Span: source.NameOf(u.Path)}, true
		}
	}
	return Supply{}, false
}

// MayFill reports whether an unread source may add hosts to an existing group.
func (inv *Inventory) MayFill(g *Group) bool {
	if !inv.Open {
		return false
	}
	if (g.Name == All || g.Name == Ungrouped) &&
		slices.ContainsFunc(inv.unread(), func(u *Unread) bool { return u.hosts != noHosts }) {
		return true
	}
	seen := map[*Group]bool{g: true}
	for queue := []*Group{g}; len(queue) > 0; queue = queue[1:] {
		if _, ok := inv.MayAddGroup(queue[0].Name); ok {
			return true
		}
		for _, child := range queue[0].Children {
			if !seen[child] {
				seen[child] = true
				queue = append(queue, child)
			}
		}
	}
	return false
}

// leaveOut records a source that is not run or read. A snapshot replaces it; without one, the inventory is open.
func (l *loader) leaveOut(u *Unread) {
	if l.Snapshot != nil {
		l.readSnapshot()
		return
	}
	l.openFor(u)
	reason := u.Cause
	if u.advice != "" {
		reason += "; " + u.advice
	}
	l.skip(u.Path, u.Kind, reason)
}

// openFor marks the inventory as open to the names that u may add.
func (l *loader) openFor(u *Unread) {
	l.Open, l.Unread = true, append(l.Unread, u)
	for _, o := range u.groups {
		if o.breadth != AnyName {
			l.addFamilies(o.glob())
		}
	}
}

// openForFailed marks the recovered inventory as open to any name, since a failed source could have added it.
func (l *loader) openForFailed(path string) {
	if l.recovering {
		l.openFor(unknownSource(path, diag.NotRun, "a source that fails"))
	}
}
