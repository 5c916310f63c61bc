package preflight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// NoInventory is the source that stands for none: a list of no hosts.
const NoInventory = ","

// Command is one command of ansible-playbook, with all that it reads.
type Command struct {
	*discover.Workspace
	env *environment
	// warnings are about arguments that Ansible accepts and ignores.
	warnings []string
	// ignoredWords are the words in -e that have no "=".
	ignoredWords []playbook.LooseWord
	// hasUnreadVars is set when -e names a pipe or an encrypted file, which may set any variable.
	hasUnreadVars bool
	// extraFiles are the paths of the files that -e names.
	extraFiles []string
	// hasVaultPassword is set when the arguments, ansible.cfg or the environment say where to get one.
	hasVaultPassword bool
	// onlyLists is set when the command lists hosts, tasks or tags, and runs no task.
	onlyLists bool
}

// Sources returns the inventory sources that the arguments or the environment name, with their paths expanded.
// If there are none, the configuration decides.
func Sources(args cmdline.Args, r discover.Request, lookupEnv func(string) (string, bool)) []string {
	sources := cmdline.Texts(args.Inventories)
	if value, isSet := lookupEnv("ANSIBLE_INVENTORY"); len(sources) == 0 && isSet && value == "" {
		return []string{"."} // An empty path is the working directory, and it outranks ansible.cfg.
	}
	for i, src := range sources {
		if !strings.Contains(src, ",") {
			sources[i] = ansiblecfg.ExpandPath(src, r.Dir, r.Getenv)
		}
	}
	return sources
}

// Open loads the run that args ask for. The Sources of r are the inventory that Ansible would use, and config is its
// configuration. Open fails where Ansible would refuse an argument.
func Open(ctx context.Context, r discover.Request, config *ansiblecfg.Config, args cmdline.Args,
	lookupEnv func(string) (string, bool),
) (*Command, error) {
	c, launch := &Command{env: &environment{lookup: lookupEnv}}, config.Launch(r.Dir, r.Getenv)
	limit, err := cmdline.LimitTerms(config.Release, r.Tree, r.Dir, args.Limit)
	if err != nil {
		return nil, err
	}
	if err := c.checkPasswordFiles(r, launch, args); err != nil {
		return nil, err
	}
	r.AsTyped, r.Playbooks, r.Limit = true, cmdline.Texts(args.Playbooks), cmdline.Pattern(limit)
	unread, err := c.addExtraVars(&r, cmdline.Texts(args.ExtraVars))
	if err != nil {
		return nil, err
	}
	if c.Workspace, err = discover.Open(ctx, r); err != nil {
		return nil, err
	}
	c.Unchecked = append(c.Unchecked, unread...)
	pair := c.Projects[0].Pairs[0]
	pair.LookupEnv = c.env.get
	if c.hasUnreadVars {
		pair.UnreadVars = cmp.Or(pair.UnreadVars, "a pipe")
	}
	pair.Tags = playbook.SelectTags(slices.Concat(launch.Tags, cmdline.Texts(args.Tags)),
		slices.Concat(launch.SkipTags, cmdline.Texts(args.SkipTags)))
	if c.onlyLists = args.Lists; c.onlyLists {
		pair.Tags = playbook.SelectTags(nil, []string{"all", "always"})
	} else if pair.StartAt = args.StartAt.Text; pair.StartAt != "" && pair.Tags == nil {
		pair.Tags = playbook.SelectTags([]string{"all"}, nil)
	}
	return c, nil
}

// addExtraVars adds the values of -e to r, and returns those that cannot be read. No error quotes a value.
func (c *Command) addExtraVars(r *discover.Request, values []string) (unread []diag.Unchecked, err error) {
	for _, value := range values {
		name, isFile := strings.CutPrefix(value, "@")
		if isFile {
			name = ansiblecfg.ExpandPath(name, r.Dir, r.Getenv)
		}
		switch path := source.Abs(r.Dir, name); {
		case value == "":
		case isFile && isStream(r.Tree, path): // What is read from a pipe would be gone when Ansible wants it.
			c.hasUnreadVars = true
			const reason = "variables from a pipe, which is left for Ansible to read"
			unread = append(unread, diag.Unchecked{Path: path, Reason: reason})
		case isFile:
			if err := c.checkVarsFile(r.Tree, path, name); err != nil {
				return nil, err
			}
			r.ExtraVars, c.extraFiles = append(r.ExtraVars, "@"+name), append(c.extraFiles, path)
		case strings.ContainsAny(value[:1], "{[/."):
			r.ExtraVars = append(r.ExtraVars, value)
		case !playbook.IsBalanced(value):
			return nil, errors.New("--extra-vars: a value has a quote or a brace that is not closed")
		case strings.Contains(value, "="):
			r.ExtraVars = append(r.ExtraVars, value)
			if loose := playbook.LooseWords(value); len(loose) > 0 {
				c.ignoredWords = append(c.ignoredWords, loose...)
				c.warnings = append(c.warnings, `-e: Ansible ignores a word without "="; quote a value that has spaces`)
			}
		case r.Tree.IsFile(path):
			return nil, fmt.Errorf("--extra-vars: Ansible does not read the file %q unless you write @%s", value, value)
		default:
			c.ignoredWords = append(c.ignoredWords, playbook.LooseWords(value)...)
			c.warnings = append(c.warnings, `-e: Ansible ignores a value without "="`)
		}
	}
	return unread, nil
}

// checkVarsFile fails for a file of -e that is empty or no mapping. Loading it reports any other fault.
func (c *Command) checkVarsFile(tree *source.Tree, path, name string) error {
	file, err := tree.Read(path)
	if err != nil {
		return fmt.Errorf("--extra-vars: %q cannot be read: %w", name, err)
	}
	if yamlsrc.IsVault(file) {
		c.hasUnreadVars = true
	} else if root, err := yamlsrc.ParseOnce(file); err == nil && !root.IsMap() {
		return fmt.Errorf("--extra-vars: Ansible refuses %q, since it is not a mapping of variables", name)
	}
	return nil
}

func isStream(tree *source.Tree, path string) bool {
	return tree.Entry(path).Kind == source.Special || path == "/dev/stdin"
}
