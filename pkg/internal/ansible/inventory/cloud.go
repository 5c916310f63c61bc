package inventory

import (
	_ "embed"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// cloudPlugin describes which files a plugin accepts and which names it may add, as read from the plugin's source.
type cloudPlugin struct {
	// Names are the full name and those that redirect to it.
	Names []string `json:"names"`
	// Endings are the file name endings that verify_file accepts, the usual one first. If there are none, it accepts
	// any name.
	Endings []string `json:"endings"`
	// ConditionalKey is the option that maps names of groups to conditions. A plugin that has one also has
	// keyed_groups.
	ConditionalKey string `json:"conditional_key"`
	// Spelling applies to those two options. It is safeSpelling if empty.
	Spelling spelling `json:"spelling"`
	// ContribSpelling replaces Spelling under use_contrib_script_compatible_sanitization.
	ContribSpelling spelling `json:"contrib_spelling"`

	BuiltIn []builtInGroup `json:"built_in"`
	// BuiltInSpelling is asWritten if empty.
	BuiltInSpelling spelling `json:"built_in_spelling"`
	// Defaults are those of the options that BuiltIn reads.
	Defaults map[string]string `json:"defaults"`
	// DottedHostnames are the items of `hostnames`, the default among them, that give a DNS name or an address.
	DottedHostnames []string `json:"dotted_hostnames"`
}

// builtInGroup is a group, or a family of them, that a plugin makes by itself.
type builtInGroup struct {
	// Name may start with <option>, which is replaced by each of that option's values. It may contain a star.
	Name string `json:"name"`
	// If is an option that must be on or, with Has, must list one of those values.
	If  string   `json:"if"`
	Has []string `json:"has"`
	// UnlessSet is an option whose default makes the group.
	UnlessSet string `json:"unless_set"`
}

//go:embed cloud_plugins.json
var cloudPluginsJSON []byte

var cloudPlugins = sync.OnceValue(func() (plugins []cloudPlugin) {
	if err := json.Unmarshal(cloudPluginsJSON, &plugins); err != nil {
		panic(err)
	}
	return plugins
})

// constructedNames describes the constructed plugin in the same terms.
var constructedNames = cloudPlugin{ConditionalKey: "groups"}

// otherPlugin describes a plugin that is not in the table. The usual options still suggest its group names.
var otherPlugin = cloudPlugin{ConditionalKey: "groups", BuiltIn: []builtInGroup{{Name: anyName}}}

func cloudPluginNamed(p plugin) cloudPlugin {
	if i := slices.IndexFunc(cloudPlugins(),
		func(c cloudPlugin) bool { return slices.Contains(c.Names, string(p)) }); i >= 0 {
		return cloudPlugins()[i]
	}
	return otherPlugin
}

// readCloudFile records the names that a plugin may add, without running it.
func (l *loader) readCloudFile(c cloudPlugin, f *source.File, settings *yamlsrc.Node) {
	name := settings.Get(pluginKey)
	if len(c.Endings) > 0 && !slices.ContainsFunc(c.Endings,
		func(ending string) bool { return strings.HasSuffix(f.Path, ending) }) {
		if l.refuse(c.endingFault(f, name)); l.stopped {
			return
		}
	}
	l.leaveOut(&Unread{
		Path: f.Path, Plugin: name.Text, Kind: diag.NotRun,
		Cause:  "settings of the " + quote(name.Text) + " inventory plugin, which is not run",
		advice: "pass the output of invcheck snapshot with --snapshot",
		groups: l.offersOf(c, settings), hosts: c.hostNames(settings),
	})
}

func (c cloudPlugin) endingFault(f *source.File, name *yamlsrc.Node) *fault {
	base := filepath.Base(f.Path)
	fault := newFault(RuleUnparsedSource, name.Span(), base,
		"the %s plugin refuses %s, since its name does not end in %s",
		withoutCollection(name.Text), quote(base), quote(c.Endings[0]))
	fault.Suggestion = c.Endings[0]
	if stem := strings.TrimSuffix(base, extension(base)); !strings.HasPrefix(c.Endings[0], stem+".") {
		fault.Suggestion = stem + "." + c.Endings[0]
	}
	fault.Fix = &diag.Fix{Moves: []diag.Move{{From: f.Path, To: filepath.Join(filepath.Dir(f.Path), fault.Suggestion)}}}
	return fault.detail(givesNoHosts).detail("rename the file to %s", quote(fault.Suggestion))
}

func (c cloudPlugin) hostNames(settings *yamlsrc.Node) hostNames {
	chosen := settings.Get("hostnames")
	if c.DottedHostnames == nil || !chosen.IsNull() && !chosen.IsList() ||
		slices.ContainsFunc(namesIn(chosen), func(item *yamlsrc.Node) bool {
			return !slices.Contains(c.DottedHostnames, item.Text)
		}) {
		return anyHosts
	}
	return dottedHosts
}

// offersOf returns the groups that a plugin may make with these settings.
func (l *loader) offersOf(c cloudPlugin, settings *yamlsrc.Node) []offer {
	var offers []offer
	add := func(glob string, s spelling, at *yamlsrc.Node) {
		if l.config.GroupNames.Replaces() { // InventoryData.add_group rewrites the name again.
			s = safeSpelling
		}
		offers = append(offers, newOffer(glob, s, at.Span()))
	}
	if c.ConditionalKey != "" {
		s := c.spellingUnder(settings)
		conditional, keyed := settings.Get(c.ConditionalKey), settings.Get("keyed_groups")
		for _, name := range namesIn(conditional) {
			add(starred(name), s, name)
		}
		for _, k := range keyedGroups(settings) {
			add(withStars(k.start)+anyName, s, k.settings)
			if parent := k.settings.Get("parent_group"); !parent.IsNull() && starred(parent) != "" {
				add(starred(parent), s, parent)
			}
		}
		for _, option := range []*yamlsrc.Node{conditional, keyed} {
			if option.IsString() { // A placeholder in a file that is yet to be rendered.
				add(anyName, s, option)
			}
		}
	}
	for _, group := range c.BuiltIn {
		for _, glob := range c.globsOf(group, settings) {
			add(glob, c.BuiltInSpelling.or(asWritten), settings.Get(pluginKey))
			offers[len(offers)-1].isBuiltIn = true
		}
	}
	return offers
}

func (c cloudPlugin) spellingUnder(settings *yamlsrc.Node) spelling {
	if c.ContribSpelling != "" && c.mayBeOn("use_contrib_script_compatible_sanitization", settings) {
		return c.ContribSpelling
	}
	return c.Spelling.or(safeSpelling)
}

func (c cloudPlugin) globsOf(group builtInGroup, settings *yamlsrc.Node) []string {
	isWanted := func(v string) bool { return v == anyName || slices.Contains(group.Has, v) }
	switch {
	case group.Has != nil && !slices.ContainsFunc(c.values(group.If, settings), isWanted),
		group.Has == nil && group.If != "" && !c.mayBeOn(group.If, settings),
		group.UnlessSet != "" && !settings.Get(group.UnlessSet).IsNull():
		return nil
	}
	option, rest, hasOption := strings.Cut(strings.TrimPrefix(group.Name, "<"), ">")
	if !hasOption {
		return []string{group.Name}
	}
	globs := c.values(option, settings)
	for i := range globs {
		globs[i] += rest
	}
	return globs
}

func (c cloudPlugin) mayBeOn(option string, settings *yamlsrc.Node) bool {
	return slices.ContainsFunc(c.values(option, settings), func(v string) bool {
		return v == anyName || ansiblecfg.IsTrue(v)
	})
}

// values returns an option's value or items, or else its default, with a star for each placeholder.
func (c cloudPlugin) values(option string, settings *yamlsrc.Node) (values []string) {
	switch n := settings.Get(option); {
	case n.IsNull():
		if fallback, ok := c.Defaults[option]; ok {
			values = append(values, fallback)
		}
	case n.IsList():
		for _, item := range n.Items {
			values = append(values, starred(item))
		}
	default:
		for item := range strings.SplitSeq(starred(n), ",") {
			values = append(values, strings.TrimSpace(item))
		}
	}
	return values
}

// starred is withStars for a node. A placeholder without quotes reads as a mapping.
func starred(n *yamlsrc.Node) string {
	if n.IsMap() || n.IsList() {
		return anyName
	}
	return withStars(n.Text)
}

// withStars replaces the text from the first placeholder to the last with one star.
func withStars(text string) string {
	start := strings.IndexByte(text, '{')
	if start < 0 {
		return text
	}
	return strings.TrimSuffix(text[:start], "$") + anyName + text[max(start, strings.LastIndexByte(text, '}'))+1:]
}
