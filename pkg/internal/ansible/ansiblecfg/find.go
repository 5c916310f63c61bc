package ansiblecfg

import (
	"cmp"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

const (
	fileName   = "ansible.cfg"
	systemFile = "/etc/ansible/ansible.cfg"
)

// find returns the first configuration file that exists, or "", and records those that are ignored.
func (l *loader) find() string {
	var found []string
	add := func(path string) bool {
		exists := l.tree.IsFile(path)
		if exists && !slices.Contains(found, path) {
			found = append(found, path)
		}
		return exists
	}
	if named := l.getenv("ANSIBLE_CONFIG"); named != "" {
		path := l.path(named, l.dir)
		if l.tree.IsDir(path) {
			path = filepath.Join(path, fileName)
		}
		if !add(path) {
			l.ignore(path, "ANSIBLE_CONFIG names it, but there is no such file")
		}
	}
	if local := filepath.Join(l.dir, fileName); !l.isWorldWritable(l.dir) {
		add(local)
	} else if l.tree.IsFile(local) && !slices.Contains(found, local) {
		l.ignore(local, "Ansible ignores it because its folder is world-writable; "+
			"run chmod o-w on the folder or set ANSIBLE_CONFIG")
	}
	if home := l.home(); home != "" {
		add(source.Abs(l.dir, filepath.Join(home, ".ansible.cfg")))
	}
	add(source.Abs(l.dir, systemFile))
	if len(found) == 0 {
		return ""
	}
	for _, path := range found[1:] {
		l.passedOver = append(l.passedOver, Skipped{
			Path: path, Reason: "Ansible reads only the first configuration file that it finds", Outranked: true,
		})
	}
	return found[0]
}

func (l *loader) ignore(path, reason string) {
	l.passedOver = append(l.passedOver, Skipped{Path: path, Reason: reason})
}

// isWorldWritable is false on Windows, where Go gives every folder that mode.
func (l *loader) isWorldWritable(dir string) bool {
	return runtime.GOOS != "windows" && l.tree.Mode(dir)&0o002 != 0
}

func (l *loader) read(path string) {
	file, err := l.tree.Read(path)
	if err != nil {
		l.fail(source.NameOf(path), "cannot be read: "+err.Error())
		return
	}
	l.File = file
	if ext := filepath.Ext(path); ext != ".cfg" && ext != ".ini" {
		l.fail(source.NameOf(path), "Ansible reads a configuration file only if its name ends in .cfg or .ini")
		return
	}
	l.sections, l.err = parse(file)
}

func (l *loader) home() string { return cmp.Or(l.getenv("HOME"), l.getenv("USERPROFILE")) }

// path expands {{CWD}}, variables and a leading ~ in text. A relative result is joined to base.
func (l *loader) path(text, base string) string {
	text = l.expand(strings.ReplaceAll(text, "{{CWD}}", l.dir))
	if home := l.home(); home != "" && (text == "~" || strings.HasPrefix(text, "~/")) {
		text = home + text[1:]
	}
	return source.Abs(base, text)
}

// expand replaces $NAME and ${NAME}. Unlike os.Expand, it leaves alone those that are not set.
func (l *loader) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return regexp.MustCompile(`\$(\w+|\{[^}]*\})`).ReplaceAllStringFunc(text, func(written string) string {
		return cmp.Or(l.getenv(strings.Trim(written[1:], "{}")), written)
	})
}
