package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var staleSnapshot = &Rule{
	Name: inventory.RuleStaleSnapshot,
	Doc: Doc{
		Summary: "A snapshot has a group that the inventory can no longer produce.",
		Why: "After a plugin's settings change, or a static group is removed, the snapshot still has the old group. " +
			"A play on it passes the check, but gets no hosts in a real run. Take the snapshot again.",
		Wrong: staleSnapshotExample("svc"),
		Right: staleSnapshotExample("role"),
		Limits: "A script, or a plugin that may create any name, can produce every group, so its snapshot is never " +
			"reported. Changes in the cloud itself are not detected.",
	},
}

func staleSnapshotExample(prefix string) string {
	return `-- .invcheck.yml --
version: 1
snapshots:
  inventory/aws_ec2.yml: snapshots/prod.json
-- inventory/aws_ec2.yml --
plugin: amazon.aws.aws_ec2
keyed_groups:
  - {key: tags.Role, prefix: ` + prefix + `}
-- snapshots/prod.json --
{"role_web": {"hosts": ["web1"]}}
-- site.yml --
- hosts: role_web
`
}
