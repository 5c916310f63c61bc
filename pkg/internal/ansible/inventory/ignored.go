package inventory

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/pyre"
)

// ignoredFile is an inventory that Ansible skips when it reads a folder.
type ignoredFile struct {
	path string
	// ending is the entry of the ignored extensions that it has, or "" if an ignored pattern matches it.
	ending string
	// alone is set when nothing else in its folder is read.
	alone bool
}

// backupExtensions are the extensions of backups and documents, which are not meant to be read.
var backupExtensions = []string{".pyc", ".pyo", ".swp", ".bak", "~", ".rpm", ".md", ".rst", ".orig", ".retry"}

func (l *loader) ignores(path string) (ignoredFile, bool) {
	name := filepath.Base(path)
	for _, ending := range l.config.IgnoreExtensions {
		if strings.HasSuffix(name, ending) {
			return ignoredFile{path: path, ending: ending}, true
		}
	}
	return ignoredFile{path: path}, slices.ContainsFunc(l.config.IgnorePatterns, func(pattern string) bool {
		re, err := pyre.Compile(pattern, pyre.Anywhere)
		if err != nil {
			return false
		}
		found, err := re.Match(name)
		if err != nil {
			reason := "it is read, though inventory_ignore_patterns may leave it out: " + err.Error()
			l.Unchecked = append(l.Unchecked, diag.Unchecked{Path: path, Reason: reason, Kind: diag.OverLimit})
		}
		return found
	})
}

func (l *loader) noteIgnored(file ignoredFile) {
	if slices.Contains(backupExtensions, file.ending) || !l.Tree.IsFile(file.path) {
		return
	}
	if shape := Sniff(l.Tree, file.path); shape == Static ||
		shape == HostList && (IsNamedLikeInventory(file.path) || hasInventoryExtension(file.path)) {
		l.ignored = append(l.ignored, file)
	}
}

// checkIgnored reports the skipped inventories. Its certainty depends on whether hosts are lost.
func (l *loader) checkIgnored() {
	for _, file := range l.ignored {
		name := filepath.Base(file.path)
		f := newFault(RuleIgnoredSource, source.NameOf(file.path), name,
			"%s is an inventory, but Ansible skips it when it reads the folder", quote(name))
		if file.ending == "" {
			f.detail("its name matches inventory_ignore_patterns")
		} else if file.ending == ".ini" &&
			l.config.Setting("inventory_ignore_extensions").Origin == ansiblecfg.FromDefault {
			f.detail("ansible-core %s skips .ini files there, as later releases do not; "+
				"drop the ending, or name the file with -i", l.config.Release)
		} else {
			f.detail("%q is in inventory_ignore_extensions; rename the file, or name it with -i", file.ending)
		}
		certainty := diag.Possible
		lost := l.hostsOnlyIn(file.path)
		if len(lost) > 0 {
			f.detail("%s %s in no other source", quoteAll(lost), diag.Agree(len(lost), "is", "are"))
		}
		if file.alone {
			certainty = diag.Certain
			f.detail("nothing else in the folder is read, so Ansible counts it as a source that fails")
		} else if len(lost) > 0 && file.ending != "" {
			certainty = diag.Likely
		}
		l.report(certainty, f)
	}
}

func (l *loader) hostsOnlyIn(path string) (names []string) {
	f, err := l.Tree.Read(path)
	if err != nil {
		return nil
	}
	other := newLoader(&input{ctx: l.ctx, Options: Options{Tree: l.Tree, Config: l.Config}}, nil)
	other.readWithRecovery(f, false)
	for _, h := range other.hosts {
		if _, known := l.hostByName[h.name]; !known {
			names = append(names, label(h.name))
		}
	}
	return names
}
