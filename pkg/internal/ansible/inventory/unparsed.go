package inventory

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

// What Ansible does about a source that fails, unless a setting makes it stop.
const (
	stopsReading = "Ansible stops reading the file here, warns, and continues without the rest of it"
	failsFile    = "Ansible fails the file; unless another source parses, " +
		"no group joins \"all\" and plays on it get no host"
	givesNoHosts = "Ansible warns, and gets no hosts from it"
	stopsGroups  = "Ansible warns, and creates no more of the file's groups"
)

// stoppingSetting returns the setting under which Ansible stops if a source fails, or "".
func (inv *Inventory) stoppingSetting() string {
	switch {
	case inv.config.AnyUnparsedFails:
		return "any_unparsed_is_failed"
	case inv.config.UnparsedFails && !inv.someParsed:
		return "unparsed_is_failed"
	}
	return ""
}

// StopsWithoutPassword returns an encrypted source that stops Ansible if it has no vault password, and the setting that
// causes this.
func (inv *Inventory) StopsWithoutPassword() (path, setting string, stops bool) {
	i := slices.IndexFunc(inv.Unread, func(u *Unread) bool { return u.Kind == diag.Encrypted })
	if setting = inv.stoppingSetting(); i < 0 || setting == "" {
		return "", "", false
	}
	return inv.Unread[i].Path, setting, true
}

// noteStop corrects the details of the findings if a setting makes Ansible stop at a failed source.
func (l *loader) noteStop() {
	setting := l.stoppingSetting()
	if setting == "" {
		return
	}
	goesOn := func(detail string) bool {
		return slices.Contains([]string{stopsReading, failsFile, givesNoHosts, stopsGroups}, detail)
	}
	for i := range l.Findings {
		if f := (*fault)(&l.Findings[i]); f.Rule == RuleUnparsedSource || slices.ContainsFunc(f.Details, goesOn) {
			f.Details = slices.DeleteFunc(slices.Clone(f.Details), goesOn)
			f.detail("Ansible stops before any play, since %s is on", setting)
		}
	}
}
