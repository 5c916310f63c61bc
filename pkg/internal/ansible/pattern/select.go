package pattern

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/syntax/pyre"
)

// Graph is what patterns are matched against: an inventory, or one as a run has changed it.
type Graph interface {
	// GroupNames is in order of creation.
	GroupNames() []string
	// GroupHosts includes the hosts of descendants, each once, in Ansible's order. Callers do not change it.
	GroupHosts(name string) ([]inventory.HostID, bool)
	// HostCount is the number of declared hosts, which are numbered from 0.
	HostCount() int
	HostName(h inventory.HostID) string
	// HostID knows declared hosts only.
	HostID(name string) (inventory.HostID, bool)
	// Localhost resolves a name of the local machine to a declared host, or to an implicit host with a negative ID.
	Localhost(name string) (inventory.HostID, bool)
}

// GlobCache is a Graph that remembers what globs match, so that it need not test every name again.
type GlobCache interface {
	// Matching returns what the function Matching would. matches is the test for glob.
	Matching(glob string, matches func(name string) bool) Names
}

// Names are some groups and hosts of a Graph, each in the graph's order.
type Names struct {
	Groups []string
	Hosts  []inventory.HostID
}

var (
	// ErrSubscript is an index past the hosts of a name.
	ErrSubscript = errors.New("the subscript is out of range")
	// ErrUnsupported means that a regex cannot be evaluated exactly, or takes too long. Every other error stops Ansible
	// too.
	ErrUnsupported = pyre.ErrUnsupported
)

// TermError is the reason why a term cannot be resolved.
type TermError struct {
	Term Term
	Err  error
}

func (e *TermError) Error() string { return fmt.Sprintf("%q: %v", e.Term.Text, e.Err) }
func (e *TermError) Unwrap() error { return e.Err }

// Select returns the hosts that the term matches, ignoring its operator. They may repeat, and callers must not change
// them. matched is false where Ansible warns. Any error is a *TermError.
func (t Term) Select(g Graph) (hosts []inventory.HostID, matched bool, err error) {
	if h, ok := g.HostID(t.Text); ok && t.Op == Union {
		return []inventory.HostID{h}, true, nil
	}
	switch {
	case t.Name == "":
		err = errors.New("an operator needs a name right after it")
	case t.IsLiteral():
		hosts, matched = selectName(g, t.Name)
	case t.IsRegex():
		hosts, matched, err = selectRegex(g, t.Name[1:])
	default:
		hosts, matched = selectGlob(g, t.Name)
	}
	if err == nil {
		hosts, err = t.Subscript.apply(hosts)
	}
	if err != nil {
		return nil, matched, &TermError{Term: t, Err: err}
	}
	return hosts, matched, nil
}

// selectName prefers a group to a host, unless the name has a character that makes Ansible look for both.
func selectName(g Graph, name string) ([]inventory.HostID, bool) {
	hosts, isGroup := g.GroupHosts(name)
	if h, ok := g.HostID(name); ok && (!isGroup || strings.ContainsAny(name, ".[")) {
		hosts = append(slices.Clip(hosts), h)
	}
	if len(hosts) == 0 {
		if h, ok := g.Localhost(name); ok {
			hosts = []inventory.HostID{h}
		}
	}
	return hosts, isGroup || len(hosts) > 0
}

func selectGlob(g Graph, glob string) ([]inventory.HostID, bool) {
	matches := compileGlob(glob).match
	if cache, ok := g.(GlobCache); ok {
		return cache.Matching(glob, matches).selectIn(g)
	}
	return Matching(g, matches).selectIn(g)
}

// Matching returns the groups and hosts whose names pass a test.
func Matching(g Graph, matches func(name string) bool) (found Names) {
	for _, name := range g.GroupNames() {
		if matches(name) {
			found.Groups = append(found.Groups, name)
		}
	}
	for h := range inventory.HostID(g.HostCount()) {
		if matches(g.HostName(h)) {
			found.Hosts = append(found.Hosts, h)
		}
	}
	return found
}

func (n Names) selectIn(g Graph) (hosts []inventory.HostID, matched bool) {
	if len(n.Groups) == 0 {
		return n.Hosts, len(n.Hosts) > 0
	}
	for _, name := range n.Groups {
		members, _ := g.GroupHosts(name)
		hosts = append(hosts, members...)
	}
	return append(hosts, n.Hosts...), true
}

// timePerName is the time that a regex gains for each name, so that a large inventory alone never reaches the limit.
const timePerName = 50 * time.Microsecond

func selectRegex(g Graph, expr string) ([]inventory.HostID, bool, error) {
	re, err := pyre.Compile(expr, pyre.AtStart)
	if errors.Is(err, ErrUnsupported) {
		return nil, false, err
	} else if err != nil {
		return nil, false, fmt.Errorf("not a valid regex: %w", err)
	}
	deadline := time.Now().Add(pyre.TimeLimit + time.Duration(g.HostCount()+len(g.GroupNames()))*timePerName)
	hosts, matched := Matching(g, func(name string) (found bool) {
		if err == nil && time.Until(deadline) < 0 {
			err = pyre.ErrTimeLimit
		} else if err == nil {
			found, err = re.Match(name)
		}
		return found
	}).selectIn(g)
	return hosts, matched, err
}

// apply counts repeated hosts, as Ansible does.
func (s *Subscript) apply(hosts []inventory.HostID) ([]inventory.HostID, error) {
	switch {
	case s == nil || len(hosts) == 0:
		return hosts, nil
	case s.To != 0:
		end := min(s.To, len(hosts)-1) + 1
		return hosts[min(s.From, end):end:end], nil
	case s.From >= len(hosts) || s.From < -len(hosts):
		return nil, fmt.Errorf("%w: the name gives %s, counted from 0", ErrSubscript, diag.Count(len(hosts), "host"))
	}
	return []inventory.HostID{hosts[(s.From+len(hosts))%len(hosts)]}, nil
}
