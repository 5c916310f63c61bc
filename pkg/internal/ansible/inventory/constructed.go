package inventory

import (
	"net/netip"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// constructor applies the settings of the constructed plugin to the hosts of earlier sources.
type constructor struct {
	*loader
	evaluation
	strict bool
	// usesExtra is use_extra_vars, which applies to compose and keyed_groups but not to groups.
	usesExtra bool
	// groupFolders and hostFolders are empty without use_vars_plugins.
	groupFolders []string
	hostFolders  [2][]string
	// unsure is set once an expression or a variable cannot be evaluated.
	unsure bool
	// refused holds the expressions that have a finding.
	refused map[*yamlsrc.Node]bool
}

func (l *loader) readConstructed(f *source.File, settings *yamlsrc.Node) {
	c := &constructor{
		loader: l, evaluation: l.newEvaluation(), strict: isOn(settings.Get("strict"), false),
		refused: map[*yamlsrc.Node]bool{},
	}
	c.usesExtra = isOn(settings.Get("use_extra_vars"), l.config.UseExtraVars) &&
		len(namesIn(settings.Get("compose")))+len(namesIn(settings.Get("keyed_groups"))) > 0
	if isOn(settings.Get("use_vars_plugins"), false) {
		c.groupFolders, c.hostFolders = l.sourceVarsFolders(GroupVarsDir), l.hostVarsFolders("", false)
	}
	if c.checkTypes(settings); l.stopped {
		return
	}
	keyed := keyedGroups(settings)
	for h := HostID(0); int(h) < len(l.hosts) && !l.stopped; h++ {
		c.lacksVars = l.HasUnknownVars(h)
		c.gather(h)
		if compose := settings.Get("compose"); compose.IsMap() {
			c.compose(h, compose)
			c.gather(h)
		}
		if groups := settings.Get("groups"); groups.IsMap() {
			c.conditional(h, groups)
		}
		for _, k := range keyed {
			if !l.stopped {
				c.keyed(h, k)
			}
		}
	}
	u := &Unread{
		Path: f.Path, Plugin: settings.Get(pluginKey).Text, Kind: diag.NotRun,
		groups: l.offersOf(constructedNames, settings),
	}
	switch {
	case c.unsure:
		u.Cause = "an expression or a variable of the constructed plugin is not supported, so its groups may lack hosts"
		l.leaveOut(u)
	case c.missed && l.mayCacheFacts():
		u.Cause = "the constructed plugin also sees cached facts, which are not read, so its groups may lack hosts"
		l.leaveOut(u)
	case c.usesExtra && l.ExtraVars == nil:
		u.Cause = "the constructed plugin also sees extra variables, which are not known, so its groups may lack hosts"
		l.leaveOut(u)
	case l.Open:
		u.Cause = "the constructed plugin also groups the hosts of sources that are not read"
		l.openFor(u)
	}
}

func (c *constructor) checkTypes(settings *yamlsrc.Node) {
	for _, pair := range settings.Pairs {
		switch name, setting := pair.Key.Text, pair.Value; {
		case setting.IsNull():
		case (name == "compose" || name == "groups") && !setting.IsMap():
			c.refuse(newFault(RuleSyntax, pair.Key.Span(), name, "%q of the constructed plugin is not a mapping", name))
		case name == "keyed_groups" && !setting.IsList():
			c.refuse(newFault(RuleSyntax, pair.Key.Span(), name, "%q of the constructed plugin is not a list", name))
		}
	}
}

// gather sets the variables that expressions see for h.
func (c *constructor) gather(h HostID) {
	groups := c.HostGroups(h)
	sortByRank(groups) // Before the final step, all is not among them for most hosts.
	c.vars = c.vars[:0]
	layers := c.appendGroupFiles(appendInlineLayers(nil, groups), groups, c.groupFolders)
	groups = slices.DeleteFunc(groups, func(g *Group) bool { return g.Name == All })
	for _, layer := range append(layers, c.hostLayers(h, c.hostFolders)...) {
		c.vars = append(c.vars, layer.Vars...)
		c.unsure = c.unsure || layer.Unreadable
	}
	c.vars = c.mergeVars(c.vars)
	names := make([]any, len(groups))
	slices.SortFunc(groups, func(a, b *Group) int { return strings.Compare(a.Name, b.Name) })
	for i, g := range groups {
		names[i] = g.Name
	}
	name := c.hosts[h].name
	short, _, _ := strings.Cut(name, ".")
	if _, err := netip.ParseAddr(name); err == nil {
		short = name
	}
	file := c.HostPlace(h).Path()
	c.vars = append(c.vars, Var{Name: "group_names", Value: names},
		Var{Name: "inventory_hostname", Value: name}, Var{Name: "inventory_hostname_short", Value: short},
		Var{Name: "inventory_file", Value: file}, Var{Name: "inventory_dir", Value: filepath.Dir(file)})
}

// usable reports whether an expression has a value. If not, it handles the failure as Ansible does.
func (c *constructor) usable(h HostID, expr *yamlsrc.Node, result outcome) bool {
	if c.readsUnlisted { // The snapshot already holds the result.
		c.readsUnlisted = false
		return false
	}
	c.unsure = c.unsure || result == unknown
	mayBeGiven := c.missed && (c.mayCacheFacts() || c.usesExtra && c.ExtraVars == nil)
	if result == fails && c.strict && !mayBeGiven {
		c.refuseExpr(h, expr, "fails, and strict is on")
	}
	return result == known
}

func (c *constructor) refuseExpr(h HostID, expr *yamlsrc.Node, reason string) {
	if !c.refused[expr] {
		c.refused[expr] = true
		c.refuse(newFault(RuleUnparsedSource, expr.Span(), c.hosts[h].name,
			"for host %s this expression of the constructed plugin %s", quote(c.hosts[h].name), reason).
			detail(stopsGroups))
	}
}

// evaluate returns the value of a setting that is an expression. Only a condition may be a boolean, or have braces.
func (c *constructor) evaluate(expr *yamlsrc.Node, isCondition bool) (any, outcome) {
	if c.extra = nil; c.usesExtra && !isCondition {
		c.extra = c.ExtraVars
	}
	hasBraces := strings.HasPrefix(strings.TrimSpace(expr.Text), "{{") && !c.config.Release.ConstructedTakesTruthy()
	switch {
	case isCondition && (!expr.IsString() || hasBraces):
		return c.render(expr.Value())
	case !expr.IsString():
		return nil, fails
	case !isCondition && c.config.Release.ConvertsText(): // Constructable._compose renders it as a template.
		return c.render("{{" + expr.Text + "}}")
	}
	return c.expr(expr.Text, isCondition)
}

func (c *constructor) compose(h HostID, settings *yamlsrc.Node) {
	var composed varList
	for _, pair := range settings.Pairs {
		v, result := c.evaluate(pair.Value, false)
		if c.usable(h, pair.Value, result) {
			composed = append(composed, Var{Name: pair.Key.Text, Value: v, Key: source.NameOf(pair.Key.Span().Path())})
		} else if c.stopped {
			break
		}
	}
	c.setHostVars(h, composed, false)
}

func (c *constructor) conditional(h HostID, settings *yamlsrc.Node) {
	for _, pair := range settings.Pairs {
		v, result := c.evaluate(pair.Value, true)
		if result == known && c.config.Release.ConstructedTakesTruthy() {
			v = value.IsTruthy(v)
		}
		if _, isBool := v.(bool); result == known && !isBool {
			result = fails
		}
		if !c.stopped && c.usable(h, pair.Value, result) && v == true {
			c.addMember(c.computedGroup(SafeName(pair.Key.Text), pair.Key, true), h, pair.Key.Span())
		}
	}
}

// computedGroup returns a group that a setting of a plugin makes. isName is false where the setting is an expression.
func (l *loader) computedGroup(name string, setting *yamlsrc.Node, isName bool) *Group {
	m := Mention{Name: name, Span: setting.Span(), Kind: Computed}
	if isName && m.Span.Text() == name {
		m.Kind = Header
	}
	if g := l.groupByName[l.groupName(name)]; g != nil && slices.Contains(g.Mentions, m) {
		return g
	}
	return l.addGroup(m)
}

func (c *constructor) keyed(h HostID, k keyedGroup) {
	expr := k.settings.Get("key")
	if expr == nil {
		c.refuseExpr(h, k.settings, `has no "key"`)
		return
	}
	key, result := c.evaluate(expr, false)
	if !c.usable(h, expr, result) {
		return
	}
	if !k.settings.Get("default_value").IsNull() && !k.settings.Get("trailing_separator").IsNull() {
		c.refuseExpr(h, expr, "has both default_value and trailing_separator")
		return
	}
	names, ok := k.names(key, !c.config.Release.KeyedGroupsKeepNull())
	switch {
	case !ok:
		c.refuseExpr(h, expr, `gives neither text, a list nor a mapping; add "| string"`)
	case len(names) == 0 && c.strict && !isCollection(key):
		c.refuseExpr(h, expr, "is empty, and strict is on")
	case len(names) > 0:
		c.joinKeyed(h, k, names)
	}
}

func (c *constructor) joinKeyed(h HostID, k keyedGroup, names []string) {
	expr, parentSetting := k.settings.Get("key"), k.settings.Get("parent_group")
	parent, result := c.render(parentSetting.Value())
	if !c.usable(h, parentSetting, result) {
		return
	}
	for _, name := range names {
		if k.start+name == "" || c.stopped {
			continue
		}
		g := c.computedGroup(SafeName(k.start+name), expr, false)
		c.join(g, h, c.place(expr.Span()))
		if value.IsTruthy(parent) {
			c.addChild(c.computedGroup(SafeName(str(parent)), parentSetting, true), g, parentSetting.Span())
		}
	}
}

// names returns the suffix of each group name that a key produces. ok is false for a key of the wrong type.
func (k keyedGroup) names(key any, nullIsEmpty bool) (names []string, ok bool) {
	fallback := k.settings.Get("default_value")
	orDefault := func(v any) string {
		if text, isText := value.AsText(v); (v == nil && nullIsEmpty || isText && text == "") && !fallback.IsNull() {
			return fallback.Text
		}
		return str(v)
	}
	switch key := key.(type) {
	case []any:
		for _, item := range key {
			names = append(names, orDefault(item))
		}
	case *value.Map:
		for name, item := range key.All() {
			if text := orDefault(item); text == "" && !isOn(k.settings.Get("trailing_separator"), true) {
				names = append(names, str(name))
			} else {
				names = append(names, str(name)+k.separator+text)
			}
		}
	default:
		_, isText := value.AsText(key)
		if isText && value.IsTruthy(key) || (isText || key == nil && nullIsEmpty) && !fallback.IsNull() {
			return []string{orDefault(key)}, true
		}
		return nil, !value.IsTruthy(key)
	}
	return names, true
}

func isCollection(v any) bool {
	switch v.(type) {
	case []any, *value.Map:
		return true
	}
	return false
}

func str(v any) string {
	text, _ := jinja.Str(v)
	return text
}

// mayCacheFacts reports whether the plugin may see facts. Settings that only another ansible.cfg can enable may.
func (l *loader) mayCacheFacts() bool { return l.config.CachesFacts || l.underOtherConfig }
