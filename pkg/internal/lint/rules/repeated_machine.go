package rules

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var repeatedMachine = &Rule{
	Name: "repeated-machine",
	Doc: Doc{
		Summary: "Two hosts of one group have the same address and port.",
		Why: "Usually a line was copied and its address was not changed. One machine is then set up twice at the " +
			"same time, and the other is never reached.",
		Wrong: `-- inventory/hosts.ini --
[workers]
node1 ansible_host=192.0.2.1
node2 ansible_host=192.0.2.1
`,
		Right: `-- inventory/hosts.ini --
[workers]
node1 ansible_host=192.0.2.1
node2 ansible_host=192.0.2.2
`,
		Limits: "Local and container connections, loopback addresses, placeholders and templates are not checked. " +
			"Hosts with different users or SSH arguments may be two machines. Sharing an address counts as " +
			"deliberate if a group sets it, or if three or more hosts have it and they are most of the inventory.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			for _, f := range p.repeatedMachines(inv) {
				f.Grounds = diag.Grounds{Certainty: diag.Likely, Evidence: inv.Evidence}
				p.reportPlace(f)
			}
		}
	},
}

// machine holds the settings that decide where a connection goes.
type machine struct{ address, port, user, sshArguments string }

// machineOf returns the machine that a host connects to and where its address is written. ok is false if the variables
// do not identify one remote machine.
func machineOf(inv *project.Inventory, h inventory.HostID, vars []inventory.Var) (m machine, at source.Span, ok bool) {
	m, at = machine{address: inv.HostName(h)}, inv.HostPlace(h)
	for _, v := range vars { // They are sorted by name, so the ansible_ssh_ forms win, as they do in Ansible.
		text := inventory.ScalarText(v.Value)
		switch strings.Replace(v.Name, "ansible_ssh_", "ansible_", 1) {
		case "ansible_host":
			m.address, at = text, v.Key
		case "ansible_port":
			m.port = text
		case "ansible_user":
			m.user += text
		case "ansible_args", "ansible_common_args", "ansible_extra_args":
			m.sshArguments += text
		case "ansible_connection":
			if !convention.IsRemoteConnection(text) {
				return m, at, false
			}
		}
	}
	m.port = cmp.Or(m.port, "22")
	return m, at, !convention.IsPlaceholderAddress(m.address) && !jinja.IsTemplated(m.port+m.user+m.sshArguments)
}

// repeatedMachines returns one finding for each machine. Any further hosts are related places.
func (p *pass) repeatedMachines(inv *project.Inventory) []diag.Finding {
	sharing := p.scanHosts(inv).sharing
	if sharing.Empty() {
		return nil
	}
	type member struct {
		machine
		group *inventory.Group
	}
	var findings []diag.Finding
	variables := inv.Variables(p.playDirs(inv)[0])
	first := map[member]inventory.HostID{}
	reported := map[machine]int{}
	names := map[machine]int{}
	for h := range sharing.All() {
		m, _, _ := machineOf(inv, h, variables.Of(h))
		names[m]++
	}
	for h := range sharing.All() {
		m, at, ok := machineOf(inv, h, variables.Of(h))
		if !ok || convention.IsAllInOne(names[m], inv.HostCount()) {
			continue
		}
		var twin *inventory.Group
		for _, g := range lists.Keep(inv.DirectGroups(h), isRealGroup) {
			if _, isTaken := first[member{m, g}]; isTaken {
				twin = cmp.Or(twin, g)
			} else {
				first[member{m, g}] = h
			}
		}
		if twin == nil {
			continue
		}
		if i, isReported := reported[m]; isReported {
			related := diag.Related{Span: at, Message: "and so is " + inv.HostName(h)}
			findings[i].Related = append(findings[i].Related, related)
			continue
		}
		other := first[member{m, twin}]
		_, otherAt, _ := machineOf(inv, other, variables.Of(other))
		reported[m] = len(findings)
		findings = append(findings, diag.Finding{
			Span: at, Name: inv.HostName(h), Inventories: inventoryNames(inv),
			Message: fmt.Sprintf("%q and %q in group %q are one machine: they have the same address and port",
				inv.HostName(other), inv.HostName(h), twin.Name),
			Details: []string{"a play on the group runs twice on it, at the same time"},
			Related: []diag.Related{{Span: otherAt, Message: "the address of " + inv.HostName(other)}},
		})
	}
	return findings
}
