package yamlsrc

import (
	"fmt"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

const (
	// maxDepth is how deeply collections may nest, including through aliases.
	maxDepth = 1000
	// maxAliased is how many nodes all the aliases of a file may expand to.
	maxAliased = 10_000_000
)

// Error is the reason why a file does not load. Its message never quotes a value.
type Error struct {
	Span    source.Span
	Message string
	// Limit is set when the file exceeds one of invcheck's limits, so Ansible might still load it.
	Limit bool
}

func (e *Error) Error() string { return e.Message }

func tooDeep(at source.Span) *Error {
	message := fmt.Sprintf("nested more deeply than the limit of %d levels", maxDepth)
	return &Error{Span: at, Message: message, Limit: true}
}

// Parse loads a file as Ansible does: as JSON if possible, and otherwise as YAML. An empty document gives nil. Any
// error is an *Error.
func Parse(f *source.File) (*Node, error) {
	root, err := parseJSON(f)
	if root == nil && err == nil {
		root, err = parseYAMLWithinLimit(f)
	}
	if err != nil {
		return nil, err
	}
	if root.IsNull() {
		return nil, nil
	}
	if !topKeys.Allows(len(root.Pairs)) {
		return nil, tooLarge(f, topKeys)
	}
	return root, nil
}

type onceKey struct{}

// ParseOnce is like Parse, but caches the result in the file, so that callers share the nodes.
func ParseOnce(f *source.File) (*Node, error) {
	type outcome struct {
		root *Node
		err  error
	}
	parsed := source.Parsed(f, onceKey{}, func(f *source.File) (o outcome) {
		if root, ok := copyFromOriginal(f); ok {
			return outcome{root: root}
		}
		o.root, o.err = Parse(f)
		return o
	})
	return parsed.root, parsed.err
}

// IsVault reports whether the whole file is encrypted with ansible-vault.
func IsVault(f *source.File) bool { return strings.HasPrefix(f.Text, "$ANSIBLE_VAULT") }

// IsUTF16 reports whether the file starts with the byte order mark of UTF-16, as Windows PowerShell writes it.
func IsUTF16(f *source.File) bool {
	return strings.HasPrefix(f.Text, "\xff\xfe") || strings.HasPrefix(f.Text, "\xfe\xff")
}

// IsGitCrypt reports whether the file is as git-crypt leaves it in a checkout that is locked.
func IsGitCrypt(f *source.File) bool { return strings.HasPrefix(f.Text, "\x00GITCRYPT\x00") }
