# What invcheck knows about Kubespray. expected_groups is used only where Kubespray's playbooks are not at hand.
version: 1
markers: [kube_control_plane, kube-master]

project:
  name: Kubespray
  collection: kubernetes_sigs.kubespray
  repository: kubespray
  newest: 2.31

expected_groups:
  - {name: kube_control_plane, required: true, from: 2.16, old_name_until: 2.26}
  - name: etcd
    required: true
    unless: {etcd_deployment_type: kubeadm, etcd_kubeadm_enabled: true}
  - {name: kube_node, takes_other_hosts: true, from: 2.16, old_name_until: 2.26}
  - {name: kube_node, required: true, may_be_empty: true, from: 2.16, until: 2.26}
  # v2.25.0 asserts this too, and v2.25.1 does not.
  - {name: kube_node, required: true, from: 2.16, until: 2.24, unless: {ignore_assert_errors: true}}
  - {name: k8s_cluster, required: true, from: 2.16, until: 2.26}
  # The playbooks make it from the current names only, which is why the old ones stop working.
  - {name: k8s_cluster, made: true, from: 2.27, old_name_until: 2.26}
  - {name: calico_rr, from: 2.16, old_name_until: 2.26}
  - {name: no_floating, from: 2.16}
  - {name: bastion}

  - {name: kube-master, required: true, until: 2.15}
  - {name: kube-node, required: true, until: 2.15}
  - {name: k8s-cluster, required: true, until: 2.15}
  - {name: calico-rr, until: 2.15}
  - {name: no-floating, until: 2.15}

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

odd_sized_groups:
  - {name: etcd, unless: {ignore_assert_errors: true}}

host_names:
  - groups: [k8s_cluster, kube_control_plane, kube_node, etcd, k8s-cluster, kube-master, kube-node]
    pattern: '[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*'
    reason: Kubespray stops unless a node's name is lower-case letters and digits, joined by hyphens or dots
    unless: {ignore_assert_errors: true}
