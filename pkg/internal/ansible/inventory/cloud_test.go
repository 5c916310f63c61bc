package inventory

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

func TestCloudTableIsWellFormed(t *testing.T) {
	decoder := json.NewDecoder(bytes.NewReader(cloudPluginsJSON))
	decoder.DisallowUnknownFields()
	var plugins []cloudPlugin
	if err := decoder.Decode(&plugins); err != nil {
		t.Fatal(err)
	}
	for _, c := range plugins {
		for _, s := range []spelling{c.Spelling, c.ContribSpelling, c.BuiltInSpelling} {
			if !slices.Contains([]spelling{"", safeSpelling, asWritten, asciiSpelling, keepsHyphens}, s) {
				t.Errorf("%s has the spelling %q", c.Names[0], s)
			}
		}
		for _, name := range c.Names {
			if !strings.Contains(name, ".") && !isKnownPlugin(plugin(name)) {
				t.Errorf("Ansible does not find %s by that name", name)
			}
		}
	}
}

func TestNamesThatAPluginMayAdd(t *testing.T) {
	const contrib = "\nuse_contrib_script_compatible_sanitization: true"
	for _, c := range []struct{ file, settings, exact, family, anything, never string }{
		{file: "aws_ec2.yml", settings: "aws_ec2", exact: "aws_ec2", never: "web tag_web"},
		{
			file: "a.aws_ec2.yaml", settings: "amazon.aws.aws_ec2\ngroups: {front-end: x}\n" +
				"keyed_groups: [{key: k, prefix: my-role, parent_group: 'in_{{ x }}'}, {key: k}]",
			exact: "front_end", family: "my_role_web in_eu _eu", never: "front-end my_role_web-1 my-role_web role_web",
		},
		{
			file: "aws_ec2.yml", settings: "aws_ec2\ngroups: {front-end: x}\nkeyed_groups: [{key: k, prefix: r}]" +
				contrib, exact: "front-end", family: "r_a-b", never: "front_end r_a.b",
		},
		{
			file: "aws_ec2.yml", settings: "aws_ec2\nleading_separator: no\nkeyed_groups: [{key: k}]", anything: "web",
			never: "web-1 1web",
		},
		{file: "aws_ec2.yml", settings: "aws_ec2\nkeyed_groups: [{key: k, prefix: '${P}'}]", anything: "web"},
		{
			file: "azure_rm.yml", settings: "azure_rm\nconditional_groups: {web: x}\ngroups: {db: x}", exact: "web",
			never: "db azure_rm",
		},
		{
			file: "gcp.yml", settings: "gcp_compute\nkeyed_groups: [{key: k, prefix: g}]" + contrib, family: "g_a.b-c",
			never: "gcp",
		},
		{file: "hcloud.yml", settings: "hcloud", exact: "hcloud", never: "web"},
		{file: "hcloud.yml", settings: "hcloud\ngroup: my-cloud", exact: "my-cloud", never: "hcloud my_cloud"},
		{file: "openstack.yml", settings: "openstack.cloud.openstack", anything: "web meta-a_b"},
		{file: "clouds.yaml", settings: "openstack\nlegacy_groups: false", never: "web"},
		{
			file: "proxmox.yml", settings: "community.general.proxmox", exact: "proxmox_all_lxc",
			family: "proxmox_pve1_qemu proxmox_pool_a", never: "proxmox_pve-1_lxc proxmox_web",
		},
		{
			file: "proxmox.yml", settings: "community.proxmox.proxmox\ngroup_prefix: ''", exact: "nodes",
			family: "pve_lxc", never: "proxmox_nodes",
		},
		{
			file: "any.yml", settings: "netbox\ngroup_by: [device_roles, region, services]",
			family: "device_roles_top-of-rack sites_a service_ssh", never: "tags_a is_virtual",
		},
		{file: "any.yml", settings: "netbox\ngroup_by: [tags]\ngroup_names_raw: yes", anything: "top-of-rack"},
		{file: "vmware.yml", settings: "vmware_vm_inventory", anything: "poweredOn", never: "a-b"},
		{
			file:     "vms.yml",
			settings: "vmware.vmware.vms\nkeyed_groups: []\ngroup_by_paths: true\ngroup_by_paths_prefix: vc",
			family:   "vc_dc_vm", never: "poweredOn",
		},
		{
			file: "do_hosts.yml", settings: "community.digitalocean.digitalocean\ngroups: {a-b: x}", exact: "a-b",
			never: "a_b",
		},
		{file: "tf.yml", settings: "cloud.terraform.terraform_provider", anything: "a-b"},
		{file: "x.yml", settings: "my.own.plugin\ngroups: {web: x}", exact: "web", anything: "a-b"},
	} {
		inv := loadFile(t, c.file, "plugin: "+c.settings+"\n")
		expect(t, c.settings, summary(inv), nil)
		for breadth, names := range map[Breadth]string{ExactName: c.exact, InFamily: c.family, AnyName: c.anything} {
			for name := range strings.FieldsSeq(names) {
				if s, ok := inv.MayAddGroup(name); !ok || s.Breadth != breadth ||
					!strings.HasSuffix(s.Source.Path, c.file) {
					t.Errorf("%q gives %s as %+v, %v", c.settings, name, s, ok)
				}
			}
		}
		for name := range strings.FieldsSeq(c.never) {
			if s, ok := inv.MayAddGroup(name); ok {
				t.Errorf("%q gives %s as %s", c.settings, name, s.Glob)
			}
		}
	}
}

func TestOnlyOfferedNamesAreInDoubt(t *testing.T) {
	o := project(t, `-- inv/aws_ec2.yml --
plugin: aws_ec2
groups: {canary: x}
keyed_groups: [{key: tags.Role, prefix: role}]
-- inv/hosts --
[web:children]
role_web
[db]
d1
`)
	inv := Load(t.Context(), []string{"inv"}, o)
	expect(t, "findings", summary(inv), nil)
	expect(t, "exact names", inv.UnreadGroupNames(), []string{"aws_ec2", "canary"})
	for name, want := range map[string]bool{"all": true, "web": true, "role_web": true, "db": false} {
		expect(t, name+" may be filled", inv.MayFill(inv.Group(name)), want)
	}
	for name, want := range map[string]string{
		"role_web-server": "role_web_server", "role-web": "role_web", "role_web": "", "web-server": "",
	} {
		got, _, _ := inv.AsPluginNames(name)
		expect(t, name+" respelt", got, want)
	}
	for name, want := range map[string]bool{"ip-10-0-0-1.ec2.internal": true, "web1": false} {
		_, got := inv.MayAddHost(name)
		expect(t, name+" may be a host", got, want)
	}
	_, byTag := loadFile(t, "aws_ec2.yml", "plugin: aws_ec2\nhostnames: ['tag:Name']\n").MayAddHost("web1")
	expect(t, "a tag may name any host", byTag, true)
}

func TestChildThatNoPluginMakesIsUndeclared(t *testing.T) {
	o := project(t, "-- inv/aws_ec2.yml --\nplugin: aws_ec2\n-- inv/hosts --\n[web:children]\nrole_web\n")
	expect(t, "findings", summary(Load(t.Context(), []string{"inv"}, o)), []string{"2 error undeclared-group role_web"})
}

func TestPluginRefusesFileByItsEnding(t *testing.T) {
	inv := loadFile(t, "cloud.yml", "plugin: aws_ec2\ngroups: {web: x}\n")
	expect(t, "findings", summary(inv), []string{"1 error unparsed-source cloud.yml>cloud.aws_ec2.yml"})
	expect(t, "failed and closed", inv.Failed && !inv.Open, true)
	expect(t, "meant", inv.Recovered().UnreadGroupNames(), []string{"aws_ec2", "web"})

	o := project(t, "-- cloud.yml --\nplugin: aws_ec2\n-- inventory_plugins/aws_ec2.py --\n")
	expect(t, "the project's own plugin", summary(Load(t.Context(), []string{"cloud.yml"}, o)), nil)
}

func TestConstructedSeesMoreThanTheInventory(t *testing.T) {
	const files = "-- hosts --\nh1 a=x\n-- rules.yml --\nplugin: constructed\nstrict: true\n"
	const cache = "-- ansible.cfg --\n[defaults]\nfact_caching = jsonfile\n"
	var given value.Map
	given.Set("a", "y")
	for _, c := range []struct {
		what, archive string
		extra         *value.Map
		group         string
		open, failed  bool
	}{
		{what: "a fact", archive: cache + files + "keyed_groups: [{key: ansible_system, prefix: k}]", open: true},
		{what: "no cache", archive: files + "keyed_groups: [{key: ansible_system, prefix: k}]", failed: true},
		{what: "no fact", archive: cache + files + "keyed_groups: [{key: a, prefix: k}]", group: "k_x"},
		{what: "unknown -e", archive: files + "use_extra_vars: true\nkeyed_groups: [{key: b, prefix: k}]", open: true},
		{
			what: "known -e", archive: files + "use_extra_vars: true\nkeyed_groups: [{key: a, prefix: k}]",
			extra: &given, group: "k_y",
		},
		{what: "unused -e", archive: files + "keyed_groups: [{key: a, prefix: k}]", extra: &given, group: "k_x"},
	} {
		o := project(t, c.archive)
		o.ExtraVars = c.extra
		inv := Load(t.Context(), []string{"hosts", "rules.yml"}, o)
		_, mayAdd := inv.MayAddGroup("k_Linux")
		_, mayAddHost := inv.MayAddHost("k_Linux")
		expect(t, c.what, []any{mayAdd, mayAddHost, inv.Failed, strings.Join(inv.GroupNames()[2:], " ")},
			[]any{c.open, false, c.failed, c.group})
	}
}

func TestEmptyGroupThatThePluginSpellsOtherwise(t *testing.T) {
	o := project(t, "-- inv/aws_ec2.yml --\nplugin: aws_ec2\nkeyed_groups: [{key: k, prefix: role}]\n"+
		"-- inv/hosts --\n[role_a-b]\n[role_c-d]\nh1\n")
	findings := Load(t.Context(), []string{"inv"}, o).Findings
	expect(t, "empty", findings[0].Details, []string{
		`the group stays empty, since the plugin puts its hosts into "role_a_b"`,
	})
	expect(t, "with a host of its own", strings.HasPrefix(findings[1].Details[0], "it works"), true)
}
