package convention

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

var (
	// foreignVarsExtensions are extensions that people use for variables files, and that Ansible does not read.
	foreignVarsExtensions = strings.Fields(".ini .toml .cfg .conf .txt .vars .YML .YAML")
	varsFolderName        = memo.Regexp(`(?i)^(group|host)s?[-_. ]?vars?$`)
	sampleVars            = memo.Regexp(`^([\w.-]+?)(\.ya?ml)?\.(sample|example|dist|template)(\.ya?ml)?$`)
	sideFile              = memo.Regexp(`(?i)^[._]|~$|^readme|` +
		`(^|[._-])(sample|example|dist|template|sops)(\.ya?ml|\.json)?$|` +
		`\.(md|rst|license|bak|orig|old|disabled|retry|j2|tpl|pem|crt|key|pub|gpg|asc|enc|sh|py)$|` +
		`\.(bak|backup)[._-]?[\d._-]*$`)
)

// MeantVarsFolder returns group_vars or host_vars for any usual spelling of them, and otherwise "".
func MeantVarsFolder(name string) string {
	if match := varsFolderName().FindStringSubmatch(name); match != nil {
		return strings.ToLower(match[1]) + "_vars"
	}
	return ""
}

// IsSideFile reports whether an entry of group_vars or host_vars is not meant to be loaded, such as a README or a
// backup.
func IsSideFile(name string) bool { return sideFile().MatchString(name) }

// SampleVarsName returns the group that a sample in group_vars is for, such as web for web.yml.sample, or "".
func SampleVarsName(entry string) string {
	if match := sampleVars().FindStringSubmatch(entry); match != nil {
		return match[1]
	}
	return ""
}

// IsForeignVarsExtension reports whether extension is a file type that Ansible does not read, and not the last label of
// a host's name.
func IsForeignVarsExtension(extension string) bool {
	return slices.Contains(foreignVarsExtensions, extension)
}
