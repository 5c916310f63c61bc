# What invcheck knows about k3s-io/k3s-ansible. It does not ask for an odd number of
# servers, since a cluster on an external database may have any number.
version: 1
markers: [k3s_cluster]

exclusive_groups:
  - groups: [server, agent]
    reason: a k3s server is a node too, so an agent on the same machine wants the same ports
