package change

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

const shortNameVar = "inventory_hostname_short"

// shortNameUses returns the places that compare inventory_hostname_short with the short name of a removed host, unless
// another host has that short name too.
func (p *projectChange) shortNameUses(host string) (broken []breakage) {
	short := shortName(host)
	places := p.uses().shortNames()[short]
	hasIt := func(inv *project.Inventory) bool {
		return IsInUse(inv) &&
			slices.ContainsFunc(inv.HostNames(), func(h string) bool { return shortName(h) == short })
	}
	if len(places) == 0 || slices.ContainsFunc(p.remaining(), hasIt) {
		return nil
	}
	for _, at := range places {
		broken = append(broken, breakage{
			rule: ruleHost, span: at, effect: "no host has that short name now, so this comparison never matches",
		})
	}
	return broken
}

func shortName(host string) string {
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}
	short, _, _ := strings.Cut(host, ".")
	return short
}

// shortNamesIn returns the places of the texts that code compares with inventory_hostname_short, whether they are
// written there or in a variable.
func shortNamesIn(files []*playbook.File) map[string][]source.Span {
	places, variables := map[string][]source.Span{}, map[string]bool{}
	for _, file := range files {
		for _, text := range file.Texts {
			if !slices.Contains(text.Reads, shortNameVar) {
				continue
			}
			for _, operand := range comparedWithShortName(text) {
				switch n := operand.(type) {
				case *jinja.Name:
					variables[n.Name] = true
				case *jinja.Literal:
					if name, ok := n.Value.(string); ok {
						start, end := n.Pos()
						places[name] = append(places[name], text.SpanOf(start+1, end-1))
					}
				}
			}
		}
	}
	for _, file := range files {
		for _, v := range file.Defines {
			if !variables[v.Name] {
				continue
			}
			for _, item := range v.Data.Items() {
				if name, ok := item.Literal(); ok {
					places[name.Source] = append(places[name.Source], name.Span())
				}
			}
		}
	}
	return places
}

// comparedWithShortName returns the other operands of ==, != and in, with a list replaced by its items.
func comparedWithShortName(text *playbook.Text) (operands []jinja.Expr) {
	var root jinja.Node = text.Expr
	if text.Template != nil {
		root = text.Template
	}
	isShortName := func(x jinja.Expr) bool { name, ok := x.(*jinja.Name); return ok && name.Name == shortNameVar }
	jinja.Walk(root, func(n jinja.Node) bool {
		b, ok := n.(*jinja.Binary)
		if !ok || !slices.Contains([]string{"==", "!=", "in", "not in"}, b.Op) {
			return true
		}
		switch list, isList := b.Y.(*jinja.List); {
		case isShortName(b.X) && isList:
			operands = append(operands, list.Items...)
		case isShortName(b.X):
			operands = append(operands, b.Y)
		case isShortName(b.Y) && !strings.HasSuffix(b.Op, "in"):
			operands = append(operands, b.X)
		}
		return true
	})
	return operands
}
