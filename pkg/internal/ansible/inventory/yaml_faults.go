package inventory

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// stray is what a key that Ansible skips in a group was probably meant to be.
type stray uint8

const (
	strayHost stray = iota
	strayGroup
	strayVariable
)

var strayKinds = [...]struct {
	certainty diag.Certainty
	home      string
}{
	strayHost:     {diag.Certain, hostsKey},
	strayGroup:    {diag.Certain, childrenKey},
	strayVariable: {diag.Likely, varsKey},
}

const connectionPrefix = "ansible_"

func classifyStray(pair yamlsrc.Pair) stray {
	switch body := pair.Value; {
	case strings.HasPrefix(pair.Key.Text, connectionPrefix):
	case holdsMembers(body):
		return strayGroup
	case body.IsNull() || body.IsMap() && (len(body.Pairs) == 0 || hasAddress(body)):
		return strayHost
	}
	return strayVariable
}

func hasAddress(body *yamlsrc.Node) bool {
	return body.Get(addressVar) != nil || body.Get("ansible_ssh_host") != nil || body.Get("ansible_connection") != nil
}

// holdsMembers reports whether body has the shape of a group with hosts or children.
func holdsMembers(body *yamlsrc.Node) bool {
	return (body.Get(hostsKey) != nil || body.Get(childrenKey) != nil) &&
		!slices.ContainsFunc(body.Pairs, func(p yamlsrc.Pair) bool { return !slices.Contains(groupKeys, p.Key.Text) })
}

// lossOf returns how serious it is that Ansible drops a section. Variables matter less than hosts and groups.
func lossOf(section string) diag.Certainty {
	if section == varsKey {
		return diag.Likely
	}
	return diag.Certain
}

// checkStrayKeys reports the keys of a group that are not hosts, children or vars: one finding for each kind of them.
func (l *loader) checkStrayKeys(g *Group, key, body *yamlsrc.Node) {
	var strays [len(strayKinds)][]*yamlsrc.Node
	for _, pair := range body.Pairs {
		name := pair.Key.Text
		if slices.Contains(groupKeys, name) || l.isBlanked(name) {
			continue
		}
		if slices.Contains(groupKeys, key.Text) {
			l.report(lossOf(key.Text), newFault(RuleMisplacedKey, key.Span(), key.Text,
				"%q is at the wrong depth, so it is read as the name of a group", key.Text).
				detail("its content is skipped; put it directly under a group's name"))
			return
		}
		if right, ok := closestKey(name); ok && fitsSection(right, pair.Value) {
			f := newFault(RuleMisplacedKey, pair.Key.Span(), name,
				"key %s of group %s is not hosts, children or vars, so Ansible skips it", quote(name), quote(g.Name))
			if f.suggest(right, false); body.Get(right) != nil {
				f.Fix = nil
			}
			l.report(lossOf(right), f)
			continue
		}
		kind := classifyStray(pair)
		strays[kind] = append(strays[kind], pair.Key)
	}
	for kind, keys := range strays {
		if len(keys) > 0 {
			l.report(strayKinds[kind].certainty, strayFault(g, keys, strayKinds[kind].home, hasAddress(body)))
		}
	}
}

// fitsSection reports whether body could be the content of a section, and is not that of a host or a group.
func fitsSection(section string, body *yamlsrc.Node) bool {
	if body.IsNull() || hasAddress(body) || holdsMembers(body) {
		return false
	}
	return section == varsKey || body.Kind != yamlsrc.Scalar
}

func strayFault(g *Group, keys []*yamlsrc.Node, home string, looksLikeHost bool) *fault {
	names := lists.Map(keys, func(key *yamlsrc.Node) string { return label(key.Text) })
	f := newFault(RuleMisplacedKey, keys[0].Span(), names[0], "Ansible skips %s in group %s, since %s not under %q",
		quoteAll(names), quote(g.Name), diag.Agree(len(keys), "it is", "they are"), home)
	for i, key := range keys[1:] {
		f.relate(key.Span(), "%s is skipped too", quote(names[i+1]))
	}
	if looksLikeHost {
		return f.detail(`if %s is a host, it belongs under "hosts", not among groups`, quote(g.Name))
	}
	return f.detail(`a group holds only "hosts", "children" and "vars"; check the indentation`)
}

// checkHostBody reports a section or a group that is indented so that it is read as a host.
func (l *loader) checkHostBody(g *Group, host yamlsrc.Pair) {
	switch name := host.Key.Text; {
	case slices.Contains(groupKeys, name):
		l.report(lossOf(name), newFault(RuleMisplacedKey, host.Key.Span(), name,
			"%q is at the wrong depth, so it is read as a host of group %s", name, quote(g.Name)).
			detail(`its content becomes that host's variables; line it up with "hosts"`))
	case holdsMembers(host.Value) && (host.Value.Get(hostsKey).IsMap() || host.Value.Get(childrenKey).IsMap()):
		l.report(diag.Certain, newFault(RuleMisplacedKey, host.Key.Span(), name,
			`%s is written as a group, but under "hosts" it is read as a host`, quote(label(name))).
			detail(`its members become variables; a group belongs under "children"`))
	default:
		l.checkNestedChildren(host.Value)
		l.checkNestedHosts(host)
	}
}

// checkNestedHosts reports a host's variable that is written as another host: it has no value or has an address, and
// its name is the host's own but for the digits or the first label. With an address, any name with a dot counts.
func (l *loader) checkNestedHosts(host yamlsrc.Pair) {
	withoutDigits := func(name string) string { return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "") }
	_, hostDomain, _ := strings.Cut(host.Key.Text, ".")
	for _, pair := range host.Value.Pairs {
		name := pair.Key.Text
		if !pair.Value.IsNull() && (!pair.Value.IsMap() || !hasAddress(pair.Value)) || l.isBlanked(name) {
			continue
		}
		_, domain, hasDomain := strings.Cut(name, ".")
		if hasDomain && (domain == hostDomain || pair.Value.IsMap()) ||
			name != host.Key.Text && withoutDigits(name) == withoutDigits(host.Key.Text) {
			l.report(diag.Likely, newFault(RuleMisplacedKey, pair.Key.Span(), label(name),
				"%s is indented under host %s, so it is read as a variable",
				quote(label(name)), quote(label(host.Key.Text))).
				detail("if it is a host, line it up with the other hosts"))
		}
	}
}

// checkNestedChildren reports a variable named children that holds groups.
func (l *loader) checkNestedChildren(vars *yamlsrc.Node) {
	nested := vars.Get(childrenKey)
	if !nested.IsMap() || len(nested.Pairs) == 0 ||
		slices.ContainsFunc(nested.Pairs, func(p yamlsrc.Pair) bool {
			return !p.Value.IsNull() && !holdsMembers(p.Value)
		}) {
		return
	}
	l.report(diag.Likely, newFault(RuleMisplacedKey, keyNode(vars, childrenKey).Span(), childrenKey,
		`"children" is at the wrong depth, so it is read as a variable`).
		detail("put it directly under a group's name"))
}

// checkDuplicates reports every key that a mapping under n has twice.
func (l *loader) checkDuplicates(n *yamlsrc.Node) {
	for _, d := range n.Duplicates() {
		l.duplicate(d, l.config.DuplicateKeys == ansiblecfg.Fail && !n.IsJSON())
	}
	for _, pair := range n.Pairs {
		if pair.Value != nil && pair.Value.Kind != yamlsrc.Scalar {
			l.checkDuplicates(pair.Value)
		}
	}
	for _, item := range n.Items {
		l.checkDuplicates(item)
	}
}

func (l *loader) duplicate(d yamlsrc.Duplicate, fatal bool) {
	name := label(d.Later.Key.Text)
	f := newFault(RuleDuplicateKey, d.Later.Key.Span(), name, "key %s is given twice, and only the last counts",
		quote(name)).
		relate(d.Earlier.Key.Span(), "this one is dropped")
	kept, lost := map[string]bool{}, map[string]bool{}
	collectMembers(d.Later, kept)
	collectMembers(d.Earlier, lost)
	maps.DeleteFunc(lost, func(member string, _ bool) bool { return kept[member] })
	switch {
	case fatal:
		l.refuse(f.detail("duplicate_dict_key is set to error, so nothing in the file is loaded"))
	case d.Merged: // Overriding a key from << is intended.
	case len(lost) > 0:
		names := quoteAll(slices.Sorted(maps.Keys(lost)))
		l.report(diag.Certain, f.detail("%s %s lost with the first; merge the two", names,
			diag.Agree(len(lost), "is", "are")))
	default:
		l.report(diag.Likely, f)
	}
}

// collectMembers adds the names of the hosts and children that a section or a group holds, at any depth.
func collectMembers(pair yamlsrc.Pair, names map[string]bool) {
	isSection := pair.Key.Text == hostsKey || pair.Key.Text == childrenKey
	if isSection && pair.Value.IsString() {
		names[label(pair.Value.Text)] = true
	}
	if !pair.Value.IsMap() || !isSection && !holdsMembers(pair.Value) || pair.Key.Text == varsKey {
		return
	}
	for _, inner := range pair.Value.Pairs {
		if isSection {
			names[label(inner.Key.Text)] = true
		}
		if pair.Key.Text != hostsKey {
			collectMembers(inner, names)
		}
	}
}
