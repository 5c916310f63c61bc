package inventory

import (
	"reflect"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

const (
	addressVar = "ansible_host"
	portVar    = "ansible_port"
)

// addressNouns maps the variables that hold a host's address or port to the plural noun for messages.
var addressNouns = map[string]string{
	addressVar: "addresses", "ansible_ssh_host": "addresses", portVar: "ports", "ansible_ssh_port": "ports",
}

// checkAddresses reports a host that is given two addresses or ports. Overriding one host of a range is deliberate.
func (l *loader) checkAddresses(h HostID) {
	later := map[string]Var{}
	for i := l.hosts[h].lastAssignment; i != none; i = l.assignments[i].previous {
		for _, v := range slices.Backward(l.assignments[i].vars.appendTo(nil)) {
			last, seen := later[v.Name]
			switch {
			case addressNouns[v.Name] == "":
			case !seen:
				later[v.Name] = v
			case !l.assignments[i].shared && !sameAddress(v, last) && !l.isDynamic(last.Key):
				name := label(l.hosts[h].name)
				l.report(diag.Likely, newFault(RuleConflictingAddress, last.Key, name,
					"host %s is given two %s, and only the last counts", quote(name), addressNouns[v.Name]).
					relate(v.Key, "this one is overridden").detail(twoMachines))
				return
			}
		}
	}
}

const twoMachines = "if these are two machines, one is never reached: give each its own name"

func sameAddress(a, b Var) bool {
	return reflect.DeepEqual(a.Value, b.Value) || keyText(a.Value) == keyText(b.Value)
}

// latePort is a port after the name of a host that already exists. Ansible ignores it.
type latePort struct {
	host HostID
	port Var
}

func (l *loader) checkLatePorts() {
	for _, late := range l.latePorts {
		vars := l.appendHostVars(nil, late.host)
		if slices.ContainsFunc(vars, func(v Var) bool { return v.Name == portVar && sameAddress(v, late.port) }) {
			continue
		}
		name := l.hosts[late.host].name
		l.report(diag.Likely, newFault(RuleConflictingAddress, late.port.Key, name,
			"this port of host %s is dropped, since a port counts only where a host is first named", quote(name)).
			relate(l.HostPlace(late.host), "first named here").detail(twoMachines))
	}
}
