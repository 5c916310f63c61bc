# What invcheck knows about Kubespray. It holds no list of releases: whether an
# old name still works is read from the playbooks that are being checked.
version: 1
markers: [kube_control_plane, kube-master]

renames:
  kube-master: kube_control_plane
  kube-node: kube_node
  k8s-cluster: k8s_cluster
  calico-rr: calico_rr
  no-floating: no_floating
  broken_kube-master: broken_kube_control_plane

optional_groups:
  - bastion
  - calico_rr
  - calico-rr
  - no_floating
  - no-floating
  # Add-ons under contrib/, in the releases that have them.
  - gfs-cluster
  - vault

# Written into an inventory only to run recover-control-plane.yml or contrib's heketi.yml.
operator_groups: [broken_etcd, broken_kube_control_plane, broken_kube-master, heketi-node]

odd_sized_groups: [etcd]

host_names:
  - groups: [k8s_cluster, kube_control_plane, kube_node, etcd, k8s-cluster, kube-master, kube-node]
    pattern: '[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*'
    reason: Kubespray stops unless a node's name is lower-case letters and digits, joined by hyphens or dots
