package rules

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/respell"
	"github.com/invcheck/invcheck/pkg/internal/similar"
)

var hostMismatch = &Rule{
	Name: "host-mismatch",
	Doc: Doc{
		Summary: "Code names a host that is defined nowhere, and the inventory has a look-alike, or it looks like `localhost`.",
		Why: "Ansible knows a host only by the name that the inventory gives it, so `web1` is not `web1.example.com`. The play is " +
			"skipped, the test is false, or the lookup fails. This is an error. In `delegate_to` it is a warning, since the name " +
			"may resolve, though the task then goes without the host's variables. An unguarded `hostvars` lookup of a name with " +
			"no look-alike is a warning too.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1.example.com
-- site.yml --
- hosts: web1
`,
		Right: `-- inventory/hosts.ini --
[web]
web1.example.com
-- site.yml --
- hosts: web1.example.com
`,
		Limits: "Names that differ in digits alone are not compared. An inventory with a script or plugin may have any host.",
		Fix:    "With `--unsafe-fixes`, corrects the name.",
	},
	run: func(p *pass) {
		for _, c := range p.clusters {
			for _, slip := range c.hostSlips {
				p.reportName(c.hostMismatch(slip))
			}
		}
	},
}

// hostSlip is a name that stands for no host. meant is "" if it has no look-alike.
type hostSlip struct {
	name, meant string
	uses        []*playbook.Use
}

func (c *cluster) findHostSlips() {
	for _, name := range slices.Concat(c.code.hosts.names, c.code.groups.names) {
		exists := c.Has(name) || c.made[name] || inventory.IsLocalhost(name)
		if exists || c.explained[name] || isExpression(name) || c.pass.Profile.IsOptional(name) {
			continue
		}
		uses := slices.Concat(c.code.hosts.of[name], lists.Keep(c.code.groups.of[name], isTerm))
		if len(uses) == 0 || c.pass.isDefined(name) {
			continue
		}
		slip := hostSlip{name: name, meant: c.hostLike(name)}
		slip.uses = lists.Keep(uses, func(use *playbook.Use) bool {
			if slip.meant == "" {
				return use.Kind == playbook.HostLookup && !use.Guarded && c.isComplete() && !c.code.makesAnyHost
			}
			return !isBeside(use, slip.meant)
		})
		if len(slip.uses) > 0 {
			c.hostSlips, c.explained[name] = append(c.hostSlips, slip), slip.meant != ""
		}
	}
}

var localhost = sync.OnceValue(func() *similar.Index { return similar.NewIndex([]string{"localhost"}, nil) })

// hostLike returns the host that name most likely stands for, or "".
func (c *cluster) hostLike(name string) string {
	if matches := localhost().Find(name); len(matches) > 0 {
		return matches[0].Name
	}
	if c.Open {
		return ""
	}
	meant, _ := c.hostsLike().find(name)
	return meant
}

func (c *cluster) hostMismatch(slip hostSlip) diag.Finding {
	isDelegate := func(use *playbook.Use) bool { return use.Kind == playbook.Delegate }
	first := slip.uses[max(slices.IndexFunc(slip.uses, func(use *playbook.Use) bool { return !isDelegate(use) }), 0)]
	f := diag.Finding{
		Severity: diag.Warning, Span: first.Span, Name: slip.name, Suggestion: slip.meant, Inventories: c.alone(), Related: placesOf(slip.uses),
		Message: fmt.Sprintf("host %q is in no inventory", slip.name), Details: []string{effectOf(first, slip.meant)},
	}
	if slip.meant != "" {
		f.Message = fmt.Sprintf("host %q should be %q", slip.name, slip.meant)
		f.Take(respell.InCode(slip.uses, slip.meant), false)
		if !isDelegate(first) || inventory.IsLocalhost(slip.meant) {
			f.Severity = diag.Error
		}
	}
	return f
}

// hostIndex finds an inventory's hosts by a look-alike of their names.
type hostIndex struct {
	inventory *project.Inventory
	alike     *similar.Index
	byShort   map[string]string
}

func newHostIndex(inv *project.Inventory) *hostIndex {
	x, names := &hostIndex{inventory: inv, byShort: map[string]string{}}, inv.HostNames()
	for _, name := range slices.Backward(names) {
		if short := shortName(name); short != "" {
			x.byShort[short] = name
		}
	}
	x.alike = similar.NewIndex(names, nil)
	return x
}

// shortName returns the first label of a name with a domain, or "".
func shortName(name string) string {
	if short, _, ok := strings.Cut(name, "."); ok && strings.Trim(short, "0123456789") != "" {
		return short
	}
	return ""
}

// find returns the look-alike of name, or "", and whether it differs only in case or separators.
func (x *hostIndex) find(name string) (host string, isTwin bool) {
	matches := x.alike.Find(name)
	_, hasShort := x.inventory.HostID(shortName(name))
	switch {
	case len(matches) > 0 && isCertain(matches[0]):
		return matches[0].Name, true
	case x.byShort[name] != "":
		return x.byShort[name], false
	case hasShort:
		return shortName(name), false
	case len(matches) == 1: // Among several neighbours, such as db-a and db-b, one edit is how hosts are named.
		return matches[0].Name, false
	}
	return "", false
}
