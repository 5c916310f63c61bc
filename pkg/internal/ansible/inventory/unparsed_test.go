package inventory

import (
	"slices"
	"testing"
)

func TestSettingsThatStopAnsible(t *testing.T) {
	const files = "-- good --\nh1\n-- bad --\n[web\n-- secret --\n$ANSIBLE_VAULT;1.1;AES256\n3030\n" +
		"-- ansible.cfg --\n[inventory]\n"
	for _, c := range []struct {
		setting         string
		alone, withGood bool
	}{{"cache", false, false}, {"unparsed_is_failed", true, false}, {"any_unparsed_is_failed", true, true}} {
		o := project(t, files+c.setting+" = yes\n")
		for _, others := range [][]string{nil, {"good"}, {"a,b"}} {
			want := c.withGood || c.alone && others == nil
			details := Load(t.Context(), append(others, "bad"), o).Findings[0].Details
			expect(t, c.setting+" stops",
				slices.Contains(details, "Ansible stops before any play, since "+c.setting+" is on"), want)
			expect(t, c.setting+" goes on", slices.Contains(details, stopsReading), !want)
			_, _, stops := Load(t.Context(), append(others, "secret"), o).StopsWithoutPassword()
			expect(t, c.setting+" stops at an encrypted source", stops, want)
		}
	}
}

func TestASourceThatGitCryptHasLockedIsUnread(t *testing.T) {
	inv := Load(t.Context(), []string{"hosts"}, project(t, "-- hosts --\n\x00GITCRYPT\x00abc\n"))
	expect(t, "open", inv.Open, true)
	expect(t, "findings", len(inv.Findings), 0)
}
