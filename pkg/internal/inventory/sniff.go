package inventory

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/source"
	"github.com/invcheck/invcheck/pkg/internal/yamlsrc"
)

// Shape is what kind of inventory source a file looks like.
type Shape uint8

const (
	NotInventory Shape = iota
	// HostList is INI with no header. Any list of words has this shape, so it counts only with a fitting name or place.
	HostList
	// Static is an INI, YAML, JSON or TOML inventory, even one with a few faults.
	Static
	// Script is an executable that knows the --list argument.
	Script
	// Plugin is the settings of an inventory plugin.
	Plugin
	// Template is an inventory with placeholders, for LoadTemplate.
	Template
	// Encrypted is any file that is encrypted as a whole: there is no telling what it holds.
	Encrypted
)

var (
	templateExtensions = []string{".j2", ".jinja", ".jinja2", ".tpl", ".tftpl", ".tmpl"}
	sampleExtensions   = []string{".sample", ".example", ".dist", ".template"}
	scriptExtensions   = []string{".py", ".sh", ".rb", ".pl", ".js", ".php", ".bash"}
	// foreignExtensions name formats that are never inventories, so that such files need not be read.
	foreignExtensions = strings.Fields(`.md .rst .adoc .html .css .svg .png .jpg .jpeg .gif .ico .pdf .xml .go .c .h .java .ts .tf .hcl
		.ps1 .sql .csv .lock .pem .crt .key .pub .gpg .asc .gz .zip .tar .tgz .xz .jar .pyc .woff .woff2 .ttf .patch .diff .service .timer .repo`)
)

// HasTemplateExtension tells whether path is named as a template of Jinja or Terraform, as hosts.j2 and hosts.j2.ini are.
func HasTemplateExtension(path string) bool {
	last := extension(path)
	return slices.Contains(templateExtensions, last) || slices.Contains(templateExtensions, extension(strings.TrimSuffix(path, last)))
}

// Sniff tells by its content whether a file is an inventory source, and of what kind.
func Sniff(tree *source.Tree, path string) Shape {
	ext := extension(path)
	isScript := slices.Contains(scriptExtensions, ext)
	if slices.Contains(foreignExtensions, ext) || ext == "" && filepath.Base(path)[0] == '.' || isScript && tree.Mode(path)&0o111 == 0 {
		return NotInventory
	}
	f, err := tree.Read(path)
	switch {
	case err != nil:
		return NotInventory
	case yamlsrc.IsVault(f):
		return Encrypted
	case strings.HasPrefix(f.Text, "#!") && !HasTemplateExtension(path):
		if answersList(f.Text) && tree.Mode(path)&0o111 != 0 {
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
	shape := shapeOf(f)
	if shape == Static && slices.Contains(sampleExtensions, ext) && startsLikeYAML(f.Text) {
		return Template // Ansible reads it only once it is copied to a YAML name.
	}
	return shape
}

// answersList tells whether a script knows the argument and the words of Ansible's protocol.
func answersList(text string) bool {
	return strings.Count(text, "--list") > strings.Count(text, "--list-") &&
		(strings.Contains(text, "hostvars") || strings.Contains(text, `"hosts"`) || strings.Contains(text, "'hosts'"))
}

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

func isNamedLikeInventory(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return strings.Contains(name, "hosts") || strings.Contains(name, "inventory") || slices.Contains([]string{".ini", ".yml", ".yaml"}, extension(name))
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

func startsLikeYAML(text string) bool {
	line := firstLine(text).text
	if line == "" || line[0] == '[' || line[0] == ';' {
		return false
	}
	key, _, isPair := strings.Cut(strings.ReplaceAll(line[:min(len(line), maxQuoted)], "\t", " ")+" ", ": ")
	return line[0] == '{' || line[0] == '%' || strings.HasPrefix(line, "---") || strings.HasPrefix(line, "- ") || isPair && !strings.Contains(key, "=")
}

func hasHeader(text string) bool {
	for line := range lines(text, bomLength(text)) {
		if name, _, ok := parseHeader(line); ok && (line.start == bomLength(text) || text[line.start-1] != ' ' || !startsLikeYAML(text)) && name.text[0] != '"' {
			return true
		}
	}
	return false
}

// isTOMLShaped tells whether text has a table of hosts, or a list of children.
func isTOMLShaped(text string) bool {
	if !strings.Contains(text, ".hosts") && !strings.Contains(text, "children") {
		return false
	}
	inTable := false
	for line := range lines(text, 0) {
		name, suffix, isHeader := parseHeader(line)
		key, rest, _ := strings.Cut(line.text, "=")
		rest = strings.TrimSpace(rest)
		switch {
		case suffix.text != "":
			return false
		case isHeader && strings.Count(name.text, ".") > 1 && strings.Split(name.text, ".")[1] == hostsKey:
			return true
		case isHeader:
			inTable = strings.HasSuffix(name.text, ".hosts") && strings.Count(name.text, ".") == 1
		case inTable && strings.HasPrefix(rest, "{"), strings.TrimSpace(key) == childrenKey && strings.HasPrefix(rest, "["):
			return true
		}
	}
	return false
}

// sampledLines is how many lines settle whether a file is an INI inventory.
const sampledLines = 200

// isINIShaped tells whether each line outside :vars is a header, or a name followed only by assignments.
// A file with a mark that only inventories have may have a few faults.
func isINIShaped(text string) bool {
	var words []piece
	good, bad, names, marked, inVars := 0, 0, 0, false, false
	for line := range lines(text, bomLength(text)) {
		if isComment(line) {
			continue
		}
		if _, suffix, ok := parseHeader(line); ok {
			inVars = suffix.text == varsKey
			marked = marked || inVars || suffix.text == childrenKey
			good++
		} else if !inVars {
			var err error
			words, err = appendWords(words[:0], line)
			isHost := isHostLike(words[0].text)
			marked = marked || isHost && len(words) > 1 && strings.Contains(line.text, " "+connectionPrefix) && strings.Contains(words[len(words)-1].text, "=")
			if err == nil && isHost && !slices.ContainsFunc(words[1:], func(w piece) bool { return strings.IndexByte(w.text, '=') <= 0 }) {
				good, names = good+1, names+1
			} else {
				bad++
			}
		}
		if bad > good+2 || good+bad >= sampledLines {
			break
		}
	}
	return bad == 0 && (names > 0 || good > 1 || marked) || marked && bad <= good
}

// isHostLike tells whether word could name a machine.
func isHostLike(word string) bool {
	return word != "" && word[0] != '-' && word[0] != '.' && !strings.HasSuffix(word, ":") &&
		!strings.ContainsFunc(word, func(r rune) bool { return !isWordChar(r) && !strings.ContainsRune(".-:[]@%", r) })
}

// yamlShape parses only a mapping that has hosts or children as a key below the top, or plugin at the top.
func yamlShape(f *source.File) Shape {
	if first, ok := leadingGroup(f.Text); ok && first == All { // The usual form, and the one that large files have.
		return Static
	}
	isPlugin := strings.HasPrefix(f.Text, "plugin:") || strings.Contains(f.Text, "\nplugin:")
	if !isPlugin && !mayBeYAMLInventory(f.Text) {
		return NotInventory
	}
	root, err := yamlsrc.Parse(f)
	switch {
	case err != nil && !isPlugin && startsWithGroup(f.Text):
		return Static
	case !root.IsMap():
		return NotInventory
	case isPlugin && root.Get(pluginKey).IsString():
		if name := root.Get(pluginKey).Text; strings.Count(name, ".") >= 2 || isKnownPlugin(pluginNamed(name)) {
			return Plugin
		}
		return NotInventory
	}
	groups, others := 0, 0
	for _, pair := range root.Pairs {
		switch body := pair.Value; {
		case pair.Key.Text == All && (body.Get(hostsKey) != nil || body.Get(childrenKey) != nil):
			return Static
		case holdsMembers(body) && (body.Get(childrenKey).IsMap() || !body.Get(hostsKey).IsList() || isNamedHosts(f.Path)):
			groups++
		case !body.IsNull() && (!body.IsMap() || len(body.Pairs) > 1 || len(body.Pairs) == 1 && body.Get(varsKey) == nil):
			others++
		}
	}
	if groups > 0 && (others == 0 || groups >= others && isNamedHosts(f.Path)) {
		return Static
	}
	return NotInventory
}

func isNamedHosts(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, "hosts") || strings.HasPrefix(name, "inventory")
}

// mayBeYAMLInventory rules out lists, files without a key for members, and files that start with a variable.
func mayBeYAMLInventory(text string) bool {
	if !slices.ContainsFunc([]string{"hosts:", `hosts":`, "children:", `children":`}, func(key string) bool { return strings.Contains(text, key) }) {
		return false
	}
	line := firstLine(text)
	if strings.HasPrefix(line.text, "---") {
		line = firstLine(text[line.end:])
	}
	_, rest, _ := strings.Cut(line.text, ":")
	rest = strings.TrimSpace(rest)
	return line.text != "" && line.text[0] != '-' && (rest == "" || strings.ContainsAny(rest[:1], "#&{~") || strings.HasPrefix(rest, "null"))
}

func startsWithGroup(text string) bool {
	_, ok := leadingGroup(text)
	return ok
}

// leadingGroup returns, without parsing, the first key of a text that goes on with hosts or children.
func leadingGroup(text string) (name string, ok bool) {
	var keys []string
	for line := range lines(text, bomLength(text)) {
		if line.text[0] == '#' || line.text == "---" {
			continue
		}
		if keys = append(keys, line.text); len(keys) == 2 {
			name, ok = strings.CutSuffix(keys[0], ":")
			return name, ok && (keys[1] == "hosts:" || keys[1] == "children:" || name == All && keys[1] == "vars:")
		}
	}
	return "", false
}
