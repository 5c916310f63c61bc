package inventory

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// Shape is what kind of inventory source a file looks like.
type Shape uint8

const (
	NotInventory Shape = iota
	// HostList is INI with no header. Any list of words has this shape, so it counts only if the file's name or
	// location suggests an inventory.
	HostList
	// Static is an INI, YAML, JSON or TOML inventory, even one with a few errors.
	Static
	// Script is an executable that handles the --list argument.
	Script
	// Plugin is the settings of an inventory plugin.
	Plugin
	// UnknownPlugin has a top-level plugin key whose value is neither a fully qualified nor a known name. A vars file
	// may have that shape too.
	UnknownPlugin
	// Absent is a link to something that exists only where Ansible runs.
	Absent
	// Template is an inventory with placeholders, for LoadTemplate.
	Template
	// Encrypted is a file that is encrypted as a whole, so its content is unknown.
	Encrypted
)

var (
	templateExtensions = []string{".j2", ".jinja", ".jinja2", ".tpl", ".tftpl", ".tmpl"}
	sampleExtensions   = []string{".sample", ".example", ".dist", ".template"}
	scriptExtensions   = []string{".py", ".sh", ".rb", ".pl", ".js", ".php", ".bash"}
	// foreignExtensions name formats that are never inventories, so that such files need not be read.
	foreignExtensions = append(strings.Fields(`.md .rst .adoc .html .css .xml .go .c .h .java .ts .tf .hcl .ps1
		.sql .csv .lock .pem .crt .key .pub .asc .patch .diff .service .timer .repo .cnf`), binaryExtensions...)
	binaryExtensions = strings.Fields(`.svg .png .jpg .jpeg .gif .ico .pdf .gpg .gz .zip .tar .tgz .xz .jar .pyc
		.woff .woff2 .ttf`)
)

// HasTemplateExtension reports whether path is named like a Jinja or Terraform template, such as hosts.j2 or
// hosts.j2.ini.
func HasTemplateExtension(path string) bool {
	last := extension(path)
	return slices.Contains(templateExtensions, last) ||
		slices.Contains(templateExtensions, extension(strings.TrimSuffix(path, last)))
}

// Sniff decides from a file's content whether it is an inventory source, and of what kind.
func Sniff(tree *source.Tree, path string) Shape {
	ext := extension(path)
	isScript := slices.Contains(scriptExtensions, ext)
	isHidden := ext == "" && filepath.Base(path)[0] == '.'
	if slices.Contains(foreignExtensions, ext) || isHidden || isScript && !tree.IsExecutable(path) {
		return NotInventory
	}
	f, err := tree.Read(path)
	switch {
	case err != nil:
		return NotInventory
	case yamlsrc.IsVault(f), yamlsrc.IsGitCrypt(f):
		return Encrypted
	case strings.HasPrefix(f.Text, "#!") && !HasTemplateExtension(path):
		if handlesListArgument(f.Text) && tree.IsExecutable(path) {
			return Script
		}
		return NotInventory
	case isScript:
		return NotInventory
	case HasTemplateExtension(path):
		if isInventoryTemplate(f) {
			return Template
		}
		return NotInventory
	}
	shape := source.Parsed(f, shapeKey{}, shapeOf)
	if shape == Static && slices.Contains(sampleExtensions, ext) && startsLikeYAML(f.Text) {
		return Template // Ansible reads it only once it is copied to a YAML name.
	}
	return shape
}

// handlesListArgument reports whether a script mentions --list and the keys of Ansible's inventory protocol.
func handlesListArgument(text string) bool {
	return strings.Count(text, "--list") > strings.Count(text, "--list-") &&
		(strings.Contains(text, "hostvars") || strings.Contains(text, `"hosts"`) || strings.Contains(text, "'hosts'"))
}

type shapeKey struct{}

func shapeOf(f *source.File) Shape {
	switch ext := extension(f.Path); {
	case startsLikeYAML(f.Text):
		return yamlShape(f)
	case ext == ".toml":
		if isTOMLShaped(f.Text) {
			return Static
		}
	case !isINIShaped(f.Text):
	case hasHeader(f.Text):
		return Static
	default:
		return HostList
	}
	return NotInventory
}

func bomLength(text string) int { return len(text) - len(strings.TrimPrefix(text, source.BOM)) }

// firstLine returns the first line that is neither blank nor a comment.
func firstLine(text string) piece {
	for line := range lines(text, bomLength(text)) {
		if line.text[0] != '#' {
			return line
		}
	}
	return piece{}
}
