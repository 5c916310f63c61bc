package molecule

import (
	"path/filepath"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// envFile holds variables for interpolation, which override those of the environment.
const envFile = ".env.yml"

// unknownValue replaces a variable whose value is not known. It is a template, so that a run does not know it either.
const unknownValue = "{{ lookup('env', 'MOLECULE_UNKNOWN') }}"

var (
	// bracedVariable matches the variables that can be written with parentheses without changing where they end.
	bracedVariable = memo.Regexp(`\$\$|\$\{\w+(:?-[^})\n]*)?\}`)
	variable       = memo.Regexp(`\$\$|\$\w+|\$\{\w+(:?-[^}]*)?\}|\$\(\w+(:?-[^)]*)?\)`)
)

// readEnvironment collects the variables that have the same value for every user: Molecule's own, and those of envFile.
func (r *reader) readEnvironment() {
	r.env = map[string]string{
		"PWD":                         r.Project,
		"MOLECULE_PROJECT_DIRECTORY":  r.Project,
		"MOLECULE_SCENARIO_DIRECTORY": r.Dir,
		"MOLECULE_SCENARIO_NAME":      filepath.Base(r.Dir),
		"MOLECULE_FILE":               r.Inventory.File,
	}
	path := filepath.Join(r.Project, envFile)
	if !r.tree.IsFile(path) {
		return
	}
	for _, pair := range r.load(path, yamlsrc.ParseOnce).Entries() {
		r.env[pair.Key.Text] = pair.Value.Text
	}
}

// parseSettings parses a file of settings with its variables filled in. Molecule fills them in before it parses,
// so their braces may stand where YAML allows none. They are parsed as parentheses.
func (r *reader) parseSettings(file *source.File) (*yamlsrc.Node, error) {
	if !strings.Contains(file.Text, "$") {
		return yamlsrc.ParseOnce(file)
	}
	text := bracedVariable().ReplaceAllStringFunc(file.Text, func(written string) string {
		if written == "$$" {
			return written
		}
		return "$(" + written[2:len(written)-1] + ")"
	})
	return yamlsrc.ParseEdited(file, text, r.interpolate)
}

// interpolate fills in variables as Molecule does for a user who has set none. One without a default is unknown.
func (r *reader) interpolate(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	result := variable().ReplaceAllStringFunc(text, r.valueOf)
	if jinja.IsTemplated(text) && strings.Contains(result, unknownValue) { // Templates cannot be nested.
		return unknownValue
	}
	return result
}

func (r *reader) valueOf(written string) string {
	inner := written[1:]
	if inner == "$" {
		return inner
	} else if inner[0] == '{' || inner[0] == '(' {
		inner = inner[1 : len(inner)-1]
	}
	name, fallback, hasDefault := strings.Cut(inner, "-")
	name, replacesEmpty := strings.CutSuffix(name, ":")
	if value, isSet := r.env[name]; isSet && (value != "" || !replacesEmpty) {
		return value
	}
	if other, isVariable := strings.CutPrefix(fallback, "$"); isVariable {
		fallback, hasDefault = r.env[other]
	}
	if !hasDefault {
		return unknownValue
	}
	return fallback
}

// wordOf returns a scalar of the settings as an argument of a command.
func wordOf(n *yamlsrc.Node) cmdline.Word {
	if !strings.Contains(n.Text, unknownValue) {
		return cmdline.WordOf(n)
	}
	return cmdline.WordOf(n).StandFor(strings.ReplaceAll(n.Text, unknownValue, cmdline.Unknown))
}
