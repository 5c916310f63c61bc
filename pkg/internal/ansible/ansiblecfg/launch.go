package ansiblecfg

import "github.com/invcheck/invcheck/pkg/internal/base/source"

// Launch holds the settings that add to the arguments of ansible-playbook. Paths are absolute.
type Launch struct {
	Tags, SkipTags []string
	// VaultIDs are as --vault-id takes them.
	VaultIDs []string
	// The password files are "" if they are not set.
	VaultPasswordFile, ConnectionPasswordFile, BecomePasswordFile string
	AsksVaultPassword                                             bool
}

// Launch returns those settings for an Ansible that is started in dir.
func (c *Config) Launch(dir string, getenv func(string) string) Launch {
	l := loader{Config: &Config{File: c.File}, dir: dir, getenv: getenv}
	if c.File != nil {
		l.sections, _ = parse(c.File) // Load has reported any error.
	}
	path := func(places ...string) string {
		if s := l.lookUp("", places...); s.Value != "" {
			return l.paths(s, []string{s.Value})[0]
		}
		return ""
	}
	return Launch{
		Tags:                   list(l.lookUp("", "ANSIBLE_RUN_TAGS", "tags.run")),
		SkipTags:               list(l.lookUp("", "ANSIBLE_SKIP_TAGS", "tags.skip")),
		VaultIDs:               list(l.lookUp("", "ANSIBLE_VAULT_IDENTITY_LIST", "defaults.vault_identity_list")),
		VaultPasswordFile:      path("ANSIBLE_VAULT_PASSWORD_FILE", "defaults.vault_password_file"),
		ConnectionPasswordFile: path("ANSIBLE_CONNECTION_PASSWORD_FILE", "defaults.connection_password_file"),
		BecomePasswordFile:     path("ANSIBLE_BECOME_PASSWORD_FILE", "defaults.become_password_file"),
		AsksVaultPassword:      l.boolean("ANSIBLE_ASK_VAULT_PASS", "defaults.ask_vault_pass"),
	}
}

// ExpandPath fills in ~ and environment variables, as Ansible does with a path among its arguments.
// The result is relative to dir if the path was.
func ExpandPath(path, dir string, getenv func(string) string) string {
	l := loader{dir: dir, getenv: getenv}
	if expanded := l.path(path, dir); path == "" || expanded != source.Abs(dir, path) {
		return expanded
	}
	return path
}
