package check

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

// TestFirstReleaseBaselineStillAccepts has entries for findings that are now split into several, more severe, or
// reported by another rule.
func TestFirstReleaseBaselineStillAccepts(t *testing.T) {
	root := testtree.Write(t, `-- hosts --
[a-1]
web1
[a-2]
[live_relay]
web1
-- relay.yml --
- hosts: relay_live
- hosts: live_relay
-- inventory/production --
[b-1]
web2
-- inventory/staging --
[b-1]
web3
-- archive/mail.yml --
- hosts: mail
-- inventory/group_vars/mail.yml --
-- group_vars/one.yml --
-- group_vars/two.yml --
-- host_vars/gone.yml --
-- all.yml --
- import_playbook: vendor.yml
-- site.yml --
- hosts: all
  tasks:
    - debug: msg="{{ groups['cache'] }}"
-- cache.yml --
- hosts: cache
-- accepted.json --
{"version": 1, "accepted": [
 {"rule": "broken-import", "file": "all.yml", "name": "vendor.yml", "severity": "warning",
 "message": "the imported playbook \"vendor.yml\" is not there"},
 {"rule": "unmatched-pattern", "file": "cache.yml", "name": "cache", "severity": "warning",
 "message": "\"cache\" matches no group and no host"},
 {"rule": "unmatched-pattern", "file": "archive/mail.yml", "name": "mail", "severity": "warning",
 "message": "\"mail\" matches no group and no host"},
 {"rule": "invalid-group-name", "file": "inventory/production", "name": "b-1", "severity": "warning",
 "message": "group name \"b-1\" has characters that Ansible calls invalid"},
 {"rule": "unmatched-pattern", "file": "relay.yml", "name": "relay_live", "severity": "warning",
 "message": "\"relay_live\" matches no group and no host"},
 {"rule": "unloaded-vars", "file": "group_vars", "name": "group_vars", "severity": "warning",
 "message": "many entries of group_vars are never loaded: they are named for no group"},
 {"rule": "invalid-group-name", "file": "hosts", "name": "a-1", "severity": "warning",
 "message": "group name \"a-1\" has characters that Ansible calls invalid, like many others"}
]}
`)
	outcome := lint(t, root)
	stale, err := outcome.Accept(filepath.Join(root, "accepted.json"))
	if err != nil || len(stale) > 0 {
		t.Fatalf("got %v, and the stale entries %v", err, stale)
	}
	want := []string{"warning unloaded-vars host_vars/gone.yml:0 gone"}
	if diff := cmp.Diff(want, describe(root, outcome.AtLeast(diag.Warning))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
