package inventory

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

const encrypted = "encrypted with ansible-vault"

// pluginExtension is read only by a plugin that enable_plugins names.
const pluginExtension = ".config"

// plugin is one of Ansible's own inventory plugins.
type plugin string

const (
	hostListPlugin    plugin = "host_list"
	rangeListPlugin   plugin = "advanced_host_list"
	scriptPlugin      plugin = "script"
	autoPlugin        plugin = "auto"
	yamlPlugin        plugin = "yaml"
	iniPlugin         plugin = "ini"
	tomlPlugin        plugin = "toml"
	constructedPlugin plugin = "constructed"
	generatorPlugin   plugin = "generator"
)

func pluginNamed(name string) plugin { return plugin(jinja.ShortName(name)) }

func (l *loader) enabledPlugins() []plugin {
	plugins := make([]plugin, len(l.config.InventoryPlugins))
	for i, name := range l.config.InventoryPlugins {
		plugins[i] = pluginNamed(name)
	}
	return plugins
}

// extension is Python's splitext: the dots that start a name do not count.
func extension(path string) string {
	return filepath.Ext(strings.TrimLeft(filepath.Base(path), "."))
}

// accepts reports whether p tries a file, based on its name and mode.
func (l *loader) accepts(p plugin, path string) bool {
	ext := extension(path)
	switch p {
	case hostListPlugin, rangeListPlugin:
		return false
	case scriptPlugin:
		return l.Tree.IsExecutable(path)
	case autoPlugin:
		return ext == ".yml" || ext == ".yaml"
	case yamlPlugin:
		return ext == "" || slices.Contains(l.config.YAMLInventoryExtensions, ext)
	case iniPlugin:
		return ext != ".toml" || l.config.Release.TriesINIOnTOML()
	case tomlPlugin:
		return ext == ".toml"
	}
	return ext == "" || ext == pluginExtension || slices.Contains(l.config.YAMLExtensions, ext)
}

func (l *loader) run(p plugin, f *source.File) {
	switch p {
	case scriptPlugin:
		l.readScript(f)
	case yamlPlugin:
		l.readYAML(f)
	case iniPlugin:
		if l.commaInPath && !l.config.Release.ReadsINIByPathWithComma() {
			l.refuse(sourceFault(f.Path, "is INI, which Ansible cannot read by a relative path with a comma in it").
				detail("give the absolute path"))
		}
		if !l.stopped {
			l.readINI(f)
		}
	case tomlPlugin:
		l.readTOML(f)
	default:
		l.readPluginFile(p, f)
	}
}

// readPath reads a file or a folder, and reports whether anything in it parsed. open holds the real paths of the
// enclosing folders.
func (l *loader) readPath(path string, open []string) bool {
	switch l.Tree.Entry(path).Kind {
	case source.Regular:
		return l.readFile(path, len(open) > 0)
	case source.Folder:
		return l.readFolder(path, open)
	case source.Dangling:
		return l.leaveAbsent(path) || l.fail(path, "is a broken symbolic link")
	case source.Special:
		u := unknownSource(path, diag.Unreadable, "a pipe or a device, which is not read")
		l.openFor(u)
		l.skip(path, u.Kind, u.Cause)
		l.someParsed = true
		return true
	}
	return l.fail(path, "does not exist")
}

// leaveAbsent lists a source as unread if its content may exist where Ansible runs, and reports whether it may.
func (l *loader) leaveAbsent(path string) bool {
	if l.MayAppear == nil || !l.MayAppear(path) {
		return false
	}
	l.leaveOut(unknownSource(path, diag.NotFound, "an inventory source whose content is not in this checkout"))
	l.someParsed = true
	return true
}

func (l *loader) readFolder(dir string, open []string) bool {
	real := l.Tree.Real(dir)
	if slices.Contains(open, real) {
		return l.fail(dir, "is a symbolic link to one of its parent folders")
	}
	entries, err := l.Tree.List(dir)
	if err != nil {
		return l.fail(dir, "cannot be read: %v", err)
	}
	parsed, tried, ignored := false, false, len(l.ignored)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name)
		if entry.Name[0] == '.' || slices.Contains([]string{GroupVarsDir, HostVarsDir, "vars_plugins"}, entry.Name) {
			continue
		}
		if file, ok := l.ignores(path); ok {
			l.noteIgnored(file)
			continue
		}
		tried = true
		parsed = l.readPath(path, append(open, real)) || parsed
	}
	switch {
	case tried:
	case len(l.ignored) > ignored:
		l.Failed, l.ignored[ignored].alone = true, true
	case l.leaveAbsent(dir):
		return true
	default:
		l.fail(dir, "is a folder with no inventory in it, which Ansible counts as a source that fails")
	}
	return parsed
}

func (l *loader) readFile(path string, inFolder bool) bool {
	f, err := l.Tree.Read(path)
	if errors.Is(err, source.ErrTooLarge) {
		l.openForOversized(path)
	}
	if err != nil {
		return l.fail(path, "cannot be read: %v", err)
	}
	l.Files = append(l.Files, path)
	if yamlsrc.IsVault(f) {
		l.leaveOut(unknownSource(path, diag.Encrypted, encrypted))
		return true
	}
	if yamlsrc.IsGitCrypt(f) {
		l.leaveOut(unknownSource(path, diag.Encrypted, "encrypted with git-crypt"))
		return true
	}
	if l.toRecover[path] {
		l.readWithRecovery(f, inFolder)
		return true
	}
	for _, p := range l.enabledPlugins() {
		if l.accepts(p, path) && l.try(func() { l.run(p, f) }) {
			l.someParsed = true
			return true
		}
	}
	if i := slices.IndexFunc(l.enabledPlugins(), isOwnPlugin); i >= 0 &&
		!slices.Contains(l.enabledPlugins(), l.intendedPlugin(f)) {
		l.leaveOut(unknownSource(path, diag.NotRun,
			"handled by the plugin "+string(l.enabledPlugins()[i])+", which is not run").
			advise("pass its output with --snapshot"))
		l.someParsed = true
		return true
	}
	l.underOtherConfig = true
	isPluginFile := extension(path) == pluginExtension && l.try(func() { l.run(autoPlugin, f) })
	if l.underOtherConfig = false; isPluginFile {
		l.skip(path, diag.NotRun,
			"settings that Ansible reads only if enable_plugins names their plugin; they are taken to be read")
		l.someParsed = true
		return true
	}
	l.Failed, l.failed[path] = true, true
	if l.toRecover != nil { // It fails only after the earlier files are recovered.
		l.Findings = append(l.Findings, l.refusals...)
	}
	return false
}

// readWithRecovery reads a failed file again, in the format that it seems to have, and continues after each fault.
func (l *loader) readWithRecovery(f *source.File, inFolder bool) {
	l.recovering = true
	defer func() { l.recovering, l.stopped = false, false }()
	p := l.intendedPlugin(f)
	switch {
	case p == scriptPlugin:
		l.explainScriptFailure(f)
		return
	case strings.IndexByte(f.Text, 0) >= 0:
		l.report(diag.Certain, sourceFault(f.Path, "is not UTF-8 text").
			detail("it is binary or UTF-16; save it as UTF-8, or move it out of the inventory"))
		return
	case inFolder && p == iniPlugin && !hasHeader(f.Text) && !IsNamedLikeInventory(f.Path) &&
		!hasInventoryExtension(f.Path):
		l.report(diag.Certain, sourceFault(f.Path,
			"is not an inventory, but Ansible reads every file in an inventory folder").
			detail("move it out, or give it an ending that Ansible ignores, such as .md or .txt"))
		return
	case p == yamlPlugin && l.parseYAML(f).root.Get(metaKey).Get(hostVarsKey) != nil:
		l.report(diag.Certain, sourceFault(f.Path,
			"is the output of ansible-inventory --list, which Ansible does not read as a source").
			detail("save it with --list --yaml instead; invcheck also takes it as it is, with --snapshot"))
		listing{loader: l, at: (*yamlsrc.Node).Span}.read(l.parseYAML(f).root)
		return
	case !l.accepts(p, f.Path):
		l.report(diag.Certain, misnamedFault(f.Path, p))
	case !slices.Contains(l.enabledPlugins(), p):
		l.report(diag.Certain, sourceFault(f.Path, "needs the %s plugin, which enable_plugins leaves out", p))
	}
	l.run(p, f)
}

func misnamedFault(path string, p plugin) *fault {
	format, ext := "YAML", ".yml"
	if p == iniPlugin || p == tomlPlugin {
		format, ext = strings.ToUpper(string(p)), "."+string(p)
	}
	if p == autoPlugin {
		format = "a plugin's settings"
	}
	f := sourceFault(path, "holds %s, which Ansible does not look for under that name", format)
	stem := f.Name
	if old := extension(path); slices.Contains([]string{".ini", ".toml", ".json", ".yml", ".yaml", ".cfg", ".txt"},
		strings.ToLower(old)) {
		stem = strings.TrimSuffix(stem, old)
	}
	f.Suggestion = stem + ext
	f.Fix = &diag.Fix{Moves: []diag.Move{{From: path, To: filepath.Join(filepath.Dir(path), f.Suggestion)}}}
	return f.detail("Ansible picks the parser by the extension; rename the file to %s", quote(f.Suggestion))
}

// intendedPlugin returns the plugin that a file was written for, based on its content.
func (l *loader) intendedPlugin(f *source.File) plugin {
	isTOML := extension(f.Path) == ".toml"
	switch {
	case strings.HasPrefix(f.Text, "#!") &&
		(l.accepts(scriptPlugin, f.Path) || !isINIShaped(f.Text) || !hasHeader(f.Text)):
		return scriptPlugin
	case (startsLikeYAML(f.Text) || strings.Contains(f.Text, " hosts:")) && !hasHeader(f.Text):
		if l.parseYAML(f).root.Get(pluginKey).IsString() {
			return autoPlugin
		}
		if doc := l.parseYAML(f); l.accepts(yamlPlugin, f.Path) || doc.root.IsMap() ||
			strings.Contains(f.Text, " hosts:") {
			return yamlPlugin
		}
	case isTOML && (!isINIShaped(f.Text) || isTOMLShaped(f.Text) || !hasHeader(f.Text)), !isTOML &&
		isTOMLShaped(f.Text):
		return tomlPlugin
	}
	return iniPlugin
}
