# What invcheck knows about k3s-io/k3s-ansible. It does not ask for an odd number of
# servers, since a cluster on an external database may have any number.
version: 1
markers: [k3s_cluster]

project:
  name: k3s-ansible
  collection: k3s.orchestration
  repository: k3s-ansible
  newest: 1.2

expected_groups:
  - {name: k3s_cluster, required: true}
  # Who calls the roles from playbooks of their own can choose another name.
  - {name: server, required: true, from: 1.0, unless: {server_group: null}}
  - {name: agent, takes_other_hosts: true, from: 1.0, unless: {agent_group: null}}
  # The names from before the first release, which some forks keep.
  - {name: master, required: true, until: 0}
  - {name: node, until: 0}

exclusive_groups:
  - groups: [server, agent]
    reason: a k3s server is a node too, so an agent on the same machine wants the same ports
