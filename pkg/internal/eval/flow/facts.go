package flow

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// setupFacts are common facts that only the setup module gives, without their prefix ansible_.
var setupFacts = strings.Fields(`all_ipv4_addresses all_ipv6_addresses architecture date_time default_ipv4 default_ipv6
	devices distribution distribution_major_version distribution_release distribution_version dns domain env fqdn
	hostname interfaces kernel local lsb machine machine_id memory_mb memtotal_mb mounts nodename os_family pkg_mgr
	processor processor_cores processor_count processor_vcpus product_name product_uuid python service_mgr
	ssh_host_key_ecdsa_public ssh_host_key_ed25519_public ssh_host_key_rsa_public system user_dir user_id
	virtualization_role virtualization_type`)

var interfaceFact = memo.Regexp(`^(eth|en[opsx]|em|bond|br|wlan|wg|tun)\d`)

func isSetupFact(name string) bool {
	return slices.Contains(setupFacts, name) || interfaceFact().MatchString(name)
}

// gathering is the hosts that may have facts at some point of a run.
type gathering struct {
	hosts Hosts
	// holdsAll is set if no host is known to lack them.
	holdsAll bool
}

// gatheredAt returns the hosts whose facts the run may have gathered when a step starts.
func (p *Play) gatheredAt(step *playbook.Step) gathering {
	g := p.gatheredBefore()
	g = g.with(p, step.Index)
	g.holdsAll = g.holdsAll || p.start.named("all").hosts.Sure.Without(g.hosts).Empty()
	return g
}

// gatheredBefore returns the hosts whose facts the earlier plays may have gathered.
func (p *Play) gatheredBefore() gathering {
	if p.index == 0 {
		return gathering{holdsAll: p.run.Call != nil && p.run.Call.CachesFacts}
	}
	return p.run.Plays[p.index-1].caches().gathered()
}

// with adds the hosts whose facts a play may gather before its step at end.
func (g gathering) with(p *Play, end int) gathering {
	if p.Hosts.Best() < Possible || g.holdsAll {
		return g
	}
	gathers, mayDelegate := p.run.follower.gatheringIn(p.Body, end)
	if gathers {
		g.hosts = g.hosts.Or(p.Hosts.Possible)
	}
	g.holdsAll = mayDelegate || p.Unread != nil
	return g
}

// gatheringIn reports whether a play may gather the facts of its own hosts before its step at end, and those of others.
func (f *Follower) gatheringIn(body *playbook.Body, end int) (own, others bool) {
	own = body.Play.GathersFacts != playbook.Off
	for _, step := range f.agenda(body).gatherers {
		// A later task may have run by then for an earlier batch or item, or as a handler.
		if step.Index < end || body.Play.Serial || step.Looped || isHandler(step) {
			own, others = true, others || step.Unread != nil || isDelegated(step)
		}
	}
	return own, others
}

// mayGather reports whether a step may give a host the facts of the setup module.
func mayGather(step *playbook.Step) bool {
	module := step.Task.Module[strings.LastIndexByte(step.Task.Module, '.')+1:]
	return module == "setup" || module == "gather_facts" || step.Unread != nil || strings.Contains(module, "}}")
}

func isDelegated(step *playbook.Step) bool {
	for ; step != nil; step = step.Parent {
		if applied, _ := step.Task.Applied(); applied != nil || step.Task.DelegateTo != nil {
			return true
		}
	}
	return false
}

// isLeftOutOfGathering reports whether this play or an earlier one would gather a host's facts but for --limit.
func (p *Play) isLeftOutOfGathering(host string) bool {
	h, _ := p.run.HostID(host)
	return p.run.Limit != nil && slices.ContainsFunc(p.run.Plays[:p.index+1], func(earlier *Play) bool {
		gathers, _ := p.run.follower.gatheringIn(earlier.Body, len(earlier.Body.Steps))
		return gathers && len(earlier.Terms) > 0 && earlier.start.combine(earlier.Terms).Possible.Has(h)
	})
}

// lacksFacts reports whether a probe is looking at hostvars of a host whose facts nothing has gathered.
func (v oneHostVars) lacksFacts() bool {
	if v.probe == nil || v.probe.risks&riskFacts == 0 || v.host == v.class || v.host.host < 0 {
		return false
	}
	g := v.evaluation.play.gatheredAt(v.probe.step)
	return !g.holdsAll && !g.hosts.Has(v.host.host)
}

// missingFact returns the failure to read a variable or an entry of ansible_facts, if setup alone would give it.
func (v oneHostVars) missingFact(name string) (any, bool) {
	short, hasPrefix := strings.CutPrefix(name, "ansible_")
	switch {
	case !hasPrefix || short != "facts" && !isSetupFact(short) || !v.lacksFacts():
		return nil, false
	case short == "facts":
		return emptyFacts{v}, true
	case v.isDefined(name):
		return nil, false
	}
	return v.undefinedFact(name), true
}

func (v oneHostVars) undefinedFact(name string) jinja.Undefined {
	key := faultKey{kind: MissingFact, text: v.currentText()}
	return jinja.Undefined{Name: name, Cause: &fault{faultKey: key, name: name, host: v.play.run.HostName(v.host.host)}}
}

// emptyFacts is ansible_facts of a host whose facts were not gathered. Other modules may have added to it.
type emptyFacts struct{ of oneHostVars }

func (emptyFacts) Force() any { return jinja.Unknown{} }

func (f emptyFacts) Index(key any, _ jinja.Node) (any, bool) {
	if name, ok := key.(string); ok && isSetupFact(name) {
		return f.of.undefinedFact("ansible_" + name), true
	}
	return jinja.Unknown{}, true
}
