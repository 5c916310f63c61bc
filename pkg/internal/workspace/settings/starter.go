package settings

// Starter is the settings file that `invcheck init` writes. It lists no inventories: such a list would break when one
// is deleted, and would hide those that are added later.
const Starter = `# Settings for invcheck. Paths start from this file's folder.
version: ` + version + `

# What to check when no path is given, as in a fork that also holds its upstream's files.
# paths: [inventory]

# The playbooks that you run on an inventory. They are checked more strictly.
# runs:
#   - inventory: inventory/prod
#     playbooks: [site.yml]

# Groups that an inventory may lack.
# optional_groups: [canary]

# Files and folders to leave alone.
# exclude: [contrib]

# Fail when a play could not be checked.
# fail_on_unchecked: true
`
