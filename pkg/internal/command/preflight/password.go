package preflight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// checkPasswordFiles fails where Ansible would find no password in a file. It opens no file and runs no script.
// Of several vault passwords Ansible needs only one, so the others give warnings.
func (c *Command) checkPasswordFiles(r discover.Request, launch ansiblecfg.Launch, args cmdline.Args) error {
	passwords := args.Passwords
	for _, file := range []struct {
		purpose, path string
		isAsked       bool
	}{
		{"connection", cmp.Or(passwords.ConnectionFile, launch.ConnectionPasswordFile), passwords.AsksConnection},
		{"become", cmp.Or(passwords.BecomeFile, launch.BecomePasswordFile), passwords.AsksBecome},
	} {
		if file.path == "" || file.path == "-" || file.isAsked || args.Lists {
			continue
		}
		if err := checkPasswordFile(r, file.purpose, file.path); err != nil {
			return err
		}
	}
	var err error
	c.hasVaultPassword = passwords.AsksVault || launch.AsksVaultPassword
	paths := slices.Clone(passwords.VaultFiles)
	if launch.VaultPasswordFile != "" {
		paths = append(paths, launch.VaultPasswordFile)
	}
	for _, id := range slices.Concat(launch.VaultIDs, passwords.VaultIDs) {
		paths = append(paths, id[strings.IndexByte(id, '@')+1:]) // The label is optional.
	}
	for _, path := range paths {
		if fault := checkPasswordFile(r, "vault", path); fault == nil || path == "prompt" ||
			path == "prompt_ask_vault_pass" {
			c.hasVaultPassword = true
		} else {
			c.warnings, err = append(c.warnings, fault.Error()), fault
		}
	}
	if c.hasVaultPassword {
		return nil
	}
	return err
}

// checkPasswordFile does not quote the path of a missing file, since it may be the password itself.
func checkPasswordFile(r discover.Request, purpose, path string) error {
	path = source.Abs(r.Dir, ansiblecfg.ExpandPath(path, r.Dir, r.Getenv))
	switch info, err := r.Tree.FS().Stat(path); {
	case isStream(r.Tree, path):
		return nil
	case err != nil:
		return fmt.Errorf("the %s password file does not exist", purpose)
	case info.IsDir():
		return fmt.Errorf("the %s password file %q is a folder", purpose, source.Rel(r.Dir, path))
	case info.Size() == 0:
		return fmt.Errorf("the %s password file %q is empty", purpose, source.Rel(r.Dir, path))
	}
	return nil
}
