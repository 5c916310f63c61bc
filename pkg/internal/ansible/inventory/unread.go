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
	return &Unread{Path: path, Kind: kind, Cause: cause, groups: []offer{newOffer(anyName, asWritten, source.NameOf(path))}, hosts: anyHosts}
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

// Breadth is how much a source's settings say about a name.
type Breadth uint8

const (
	// AnyName means that they say nothing: the source could as well give any other.
	AnyName Breadth = iota
	// InFamily is a name that fits one such as role_*.
	InFamily
	// ExactName is one that they spell out, or that is built in.
	ExactName
)

// Supply says that a source which was not read may give a name.
type Supply struct {
	Source  *Unread
	Breadth Breadth
	// Glob is the name, the family, or "*". Span is the setting that gives it.
	Glob string
	Span source.Span
}

// spelling is what a plugin does with the characters of a group's name.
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

// offer is a name, or a family of names that start and end alike, in the spelling that a plugin gives them.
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
	// A digit is replaced only at the start of a name, so the end is spelt behind a letter.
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

// supply returns the narrowest offer that passes.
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

// unread is Unread, with a stand-in if the inventory's owner has set Open for a source that it could not name.
func (inv *Inventory) unread() []*Unread {
	if inv.Open && len(inv.Unread) == 0 {
		return []*Unread{unknownSource("", diag.OtherKind, "")}
	}
	return inv.Unread
}

// MayAddGroup tells whether a source that was not read may make a group, or put hosts directly into it.
// Of several such sources it gives the one that says most about the name.
func (inv *Inventory) MayAddGroup(name string) (Supply, bool) {
	return inv.supply(func(o offer) bool { return o.gives(name) })
}

// MayAddAnyGroup tells whether a source that was not read may make groups of which its settings say nothing.
// Even then, MayAddGroup is false for a name that its plugin would spell otherwise.
func (inv *Inventory) MayAddAnyGroup() (Supply, bool) {
	return inv.supply(func(o offer) bool { return o.breadth == AnyName })
}

// Respelt returns what a plugin would call a group that no source can add under this name: role_web_server for role_web-server.
func (inv *Inventory) Respelt(name string) (string, Supply, bool) {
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

// UnreadGroupNames returns the exact names of the groups that sources which were not read may add, and that no other has.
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

// MayAddHost tells whether a source that was not read may add a host. No setting names one, so the Breadth is AnyName.
func (inv *Inventory) MayAddHost(name string) (Supply, bool) {
	for _, u := range inv.unread() {
		if u.hosts == anyHosts || u.hosts == dottedHosts && strings.ContainsAny(name, ".:") {
			return Supply{Source: u, Glob: anyName, Span: source.NameOf(u.Path)}, true
		}
	}
	return Supply{}, false
}

// MayFill tells whether a source that was not read may give more hosts to a group that the inventory has.
func (inv *Inventory) MayFill(g *Group) bool {
	if !inv.Open {
		return false
	}
	if (g.Name == All || g.Name == Ungrouped) && slices.ContainsFunc(inv.unread(), func(u *Unread) bool { return u.hosts != noHosts }) {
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

// leaveOut records a source that is not run or read. A snapshot takes its place; without one the inventory is open.
func (l *loader) leaveOut(u *Unread) {
	if l.Snapshot != nil {
		l.readSnapshot()
		return
	}
	l.doubt(u)
	reason := u.Cause
	if u.advice != "" {
		reason += "; " + u.advice
	}
	l.skip(u.Path, u.Kind, reason)
}

// doubt opens the inventory to the names of u.
func (l *loader) doubt(u *Unread) {
	l.Open, l.Unread = true, append(l.Unread, u)
	for _, o := range u.groups {
		if o.breadth != AnyName {
			l.addFamilies(o.glob())
		}
	}
}

// doubtFailed opens the mended inventory to whatever a source that fails was meant to give.
func (l *loader) doubtFailed(path string) {
	if l.mending {
		l.doubt(unknownSource(path, diag.NotRun, "a source that fails"))
	}
}
