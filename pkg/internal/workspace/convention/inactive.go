package convention

import (
	"slices"
	"strings"
)

var (
	sampleWords    = strings.Fields("sample samples example examples dist template")
	docFolders     = strings.Fields("doc docs documentation demo demos")
	retiredFolders = strings.Fields("archive archived attic deprecated legacy obsolete old retired unused")
)

// IsSampleName reports whether a file or folder is named like a sample, such as inventory.example or
// sample_inventories.
func IsSampleName(name string) bool { return len(words(name)) > len(plainWords(name)) }

// IsSampleOf reports whether a relative path is another with only a word such as "example" added.
func IsSampleOf(sample, path string) bool {
	return sample != path && slices.Equal(plainWords(sample), words(path))
}

func words(path string) []string {
	return strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return strings.ContainsRune(".-_/", r) })
}

func plainWords(path string) []string {
	return slices.DeleteFunc(words(path), func(word string) bool { return slices.Contains(sampleWords, word) })
}

// InactiveKind is the reason why a file is not in use. It completes the words "it is".
type InactiveKind string

const (
	Example  InactiveKind = "an example"
	TestData InactiveKind = "test data"
	Retired  InactiveKind = "retired"
	Template InactiveKind = "a template"
	Skeleton InactiveKind = "a skeleton with no host"
	Overlay  InactiveKind = "a layer of variables with no host"
	Helper   InactiveKind = "a helper with only localhost"
	Stray    InactiveKind = "far from any playbook, role or ansible.cfg"
)

// ShowsNames reports whether an inactive inventory of this kind has the groups that a real one would have.
func (r InactiveKind) ShowsNames() bool {
	return r != Overlay && r != Helper && r != Stray && r != Template
}

// InactiveKindOfFolder returns why a folder's name marks its content as inactive, or "". parent is the name of the
// folder above.
func InactiveKindOfFolder(name, parent string) InactiveKind {
	switch name = strings.ToLower(name); {
	case IsSampleName(name) || slices.Contains(docFolders, name) || strings.Contains(name, "{{"): // A project template.
		return Example
	case slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(retiredFolders, word) }) &&
		!HoldsEnvironments(parent):
		return Retired
	case IsTestFolder(name) && !HoldsEnvironments(parent):
		return TestData
	}
	return ""
}
