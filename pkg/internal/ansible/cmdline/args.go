package cmdline

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Program is one of Ansible's commands.
type Program string

const (
	Playbook Program = "ansible-playbook"
	AdHoc    Program = "ansible"
)

// Args are the arguments of a command that affect which hosts it reaches, and whether it starts.
type Args struct {
	Program Program
	// Inventories are the values of -i.
	Inventories []Word
	Playbooks   []Word
	// Pattern is the host pattern of an ad hoc command, and Limit the last --limit. Their Text is "" if there is none.
	Pattern, Limit Word
	ExtraVars      []Word
	Tags, SkipTags []Word
	// StartAt is the value of --start-at-task.
	StartAt   Word
	Passwords Passwords
	// Open is set when a word that is not literal, such as "$@", may add any other arguments.
	Open bool
	// NoRun is set by --syntax-check, --version and --help, with which Ansible looks at no host.
	NoRun bool
	// Help is set by --help.
	Help bool
	// Lists is set by --list-hosts, --list-tasks and --list-tags, which select hosts and run nothing.
	Lists bool
}

// Passwords says where a command gets its passwords from.
type Passwords struct {
	ConnectionFile, BecomeFile string
	// VaultIDs are the values of --vault-id, and VaultFiles those of --vault-password-file.
	VaultIDs, VaultFiles []string
	// The Asks fields are set by the flags that prompt for a password.
	AsksConnection, AsksBecome, AsksVault bool
}

// TagSelection returns the tags that the command selects. It is nil if it selects none, or if they are not literal.
func (a *Args) TagSelection() *playbook.TagSelection {
	if slices.ContainsFunc(slices.Concat(a.Tags, a.SkipTags), func(w Word) bool { return !w.IsLiteral() }) {
		return nil
	}
	return playbook.SelectTags(Texts(a.Tags), Texts(a.SkipTags))
}

// option is a flag of ansible-core.
type option struct {
	// names are separated by spaces.
	names      string
	takesValue bool
	// only is the one program that has the flag, or "".
	only  Program
	store func(*Args, Word)
}

var options = []option{
	{"-i --inventory --inventory-file", true, "", func(a *Args, w Word) { a.Inventories = append(a.Inventories, w) }},
	{"-l --limit", true, "", func(a *Args, w Word) { a.Limit = w }},
	{"-e --extra-vars", true, "", func(a *Args, w Word) { a.ExtraVars = append(a.ExtraVars, w) }},
	{"-t --tags", true, Playbook, func(a *Args, w Word) { a.Tags = append(a.Tags, w) }},
	{"--skip-tags", true, Playbook, func(a *Args, w Word) { a.SkipTags = append(a.SkipTags, w) }},
	{"--start-at-task", true, Playbook, func(a *Args, w Word) { a.StartAt = w }},
	{"-h --help", false, "", func(a *Args, _ Word) { a.NoRun, a.Help = true, true }},
	{"--version", false, "", func(a *Args, _ Word) { a.NoRun = true }},
	{"--syntax-check", false, Playbook, func(a *Args, _ Word) { a.NoRun = true }},
	{"--list-hosts", false, "", func(a *Args, _ Word) { a.Lists = true }},
	{"--list-tasks", false, Playbook, func(a *Args, _ Word) { a.Lists = true }},
	{"--list-tags", false, Playbook, func(a *Args, _ Word) { a.Lists = true }},
	{"-k --ask-pass", false, "", func(a *Args, _ Word) { a.Passwords.AsksConnection = true }},
	{"-K --ask-become-pass", false, "", func(a *Args, _ Word) { a.Passwords.AsksBecome = true }},
	{"-J --ask-vault-password --ask-vault-pass", false, "", func(a *Args, _ Word) { a.Passwords.AsksVault = true }},
	{"--become-password-file --become-pass-file", true, "", func(a *Args, w Word) {
		a.Passwords.BecomeFile = w.Text
	}},
	{"--connection-password-file --conn-pass-file", true, "", func(a *Args, w Word) {
		a.Passwords.ConnectionFile = w.Text
	}},
	{"--vault-id", true, "", func(a *Args, w Word) { a.Passwords.VaultIDs = append(a.Passwords.VaultIDs, w.Text) }},
	{"--vault-password-file --vault-pass-file", true, "", func(a *Args, w Word) {
		a.Passwords.VaultFiles = append(a.Passwords.VaultFiles, w.Text)
	}},

	{"-v --verbose", false, "", nil},
	{"-b --become", false, "", nil},
	{"-C --check", false, "", nil},
	{"-D --diff", false, "", nil},
	{"--flush-cache", false, "", nil},
	{"--become-method", true, "", nil},
	{"--become-user", true, "", nil},
	{"--private-key --key-file", true, "", nil},
	{"--ssh-common-args", true, "", nil},
	{"--ssh-extra-args", true, "", nil},
	{"--scp-extra-args", true, "", nil},
	{"--sftp-extra-args", true, "", nil},
	{"-M --module-path", true, "", nil},
	{"-f --forks", true, "", nil},
	{"-T --timeout", true, "", nil},
	{"-c --connection", true, "", nil},
	{"-u --user", true, "", nil},

	{"--force-handlers", false, Playbook, nil},
	{"--step", false, Playbook, nil},

	{"-o --one-line", false, AdHoc, nil},
	{"-t --tree", true, AdHoc, nil},
	{"-a --args", true, AdHoc, nil},
	{"-m --module-name", true, AdHoc, nil},
	{"-B --background", true, AdHoc, nil},
	{"-P --poll", true, AdHoc, nil},
	{"--playbook-dir", true, AdHoc, nil},
	{"--task-timeout", true, AdHoc, nil},
}

// Typed returns arguments that are in no file as words.
func Typed(args []string) []Word {
	words := make([]Word, len(args))
	for i, arg := range args {
		words[i] = WordAt(source.NewFile("", arg).Span(0, len(arg)))
	}
	return words
}

// ParseArgs reads arguments as Python's argparse does for Ansible: long flags may be shortened, and short ones joined.
// The error is the first reason for which Ansible would refuse them, and quotes no value.
// The remaining arguments are still read.
func ParseArgs(program Program, words []Word) (Args, error) {
	p := argParser{Args: Args{Program: program}, rest: words}
	for flagsEnded := false; len(p.rest) > 0; {
		switch word := p.next(); {
		case flagsEnded || !isFlag(word.Text):
			p.positional(word)
		case word.Text == "--":
			flagsEnded = true
		case strings.HasPrefix(word.Text, "--"):
			p.long(word)
		default:
			p.short(word)
		}
	}
	switch passwords := p.Passwords; {
	case passwords.AsksConnection && passwords.ConnectionFile != "":
		p.refuse("--ask-pass is not allowed with --connection-password-file")
	case passwords.AsksBecome && passwords.BecomeFile != "":
		p.refuse("--ask-become-pass is not allowed with --become-password-file")
	case passwords.AsksVault && len(passwords.VaultFiles) > 0:
		p.refuse("--ask-vault-password is not allowed with --vault-password-file")
	case p.NoRun || p.Open:
	case program == Playbook && len(p.Playbooks) == 0:
		p.refuse("no playbook is named")
	case program == AdHoc && p.Pattern.Text == "":
		p.refuse("no host pattern is given")
	}
	return p.Args, p.err
}

type argParser struct {
	Args
	rest []Word
	// playbooksEnded is set once a flag has followed a playbook.
	playbooksEnded bool
	err            error
}

func (p *argParser) next() Word {
	word := p.rest[0]
	p.rest = p.rest[1:]
	return word
}

func (p *argParser) refuse(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

var negativeNumber = memo.Regexp(`^-\d*\.?\d+$`)

func isFlag(text string) bool {
	return len(text) > 1 && text[0] == '-' && !negativeNumber().MatchString(text)
}

func (p *argParser) positional(word Word) {
	switch {
	case strings.HasPrefix(word.Text, Unknown) && !strings.ContainsAny(word.Text, "/.:,"):
		p.Open = true
	case p.Program == Playbook:
		if p.playbooksEnded && word.IsLiteral() && !p.Open {
			p.refuse("a flag stands between two playbooks, or its value has a space and needs quotes")
		}
		p.Playbooks = append(p.Playbooks, word)
	case p.Pattern.Text == "":
		p.Pattern = word
	default:
		p.refuse("more than one host pattern is given")
	}
}

// find returns the option that has this name, or else those with a long name that starts so. It lists the names too.
func (p *argParser) find(name string) (found []*option, names []string) {
	for i := range options {
		o := &options[i]
		if o.only != "" && o.only != p.Program {
			continue
		}
		for own := range strings.FieldsSeq(o.names) {
			if own == name {
				return []*option{o}, []string{own}
			}
			if strings.HasPrefix(name, "--") && strings.HasPrefix(own, name) {
				found, names = append(found, o), append(names, own)
			}
		}
	}
	return found, names
}

func (p *argParser) long(word Word) {
	name, attached, hasValue := word.cut("=")
	found, names := p.find(name.Text)
	switch {
	case !name.IsLiteral():
		p.Open = true
	case len(found) == 0:
		p.unknownFlag(name.Text)
	case len(names) > 1: // Even two spellings of one flag are ambiguous.
		p.refuse("%s could be %s", name.Text, strings.Join(names, " or "))
	case hasValue && !found[0].takesValue:
		p.refuse("%s takes no value", name.Text)
	default:
		p.take(found[0], name.Text, attached, hasValue)
	}
}

// UnknownFlagError is a flag that a program does not have.
type UnknownFlagError struct {
	Program Program
	// Suggestion is a flag of the program's that looks like Flag, or "".
	Flag, Suggestion string
}

func (e *UnknownFlagError) Error() string {
	if e.Suggestion != "" {
		return fmt.Sprintf("%s has no flag %q; did you mean %q?", e.Program, e.Flag, e.Suggestion)
	}
	return fmt.Sprintf("%s has no flag %q", e.Program, e.Flag)
}

func (p *argParser) unknownFlag(name string) {
	name, _, _ = strings.Cut(name, " ")
	fault := &UnknownFlagError{Program: p.Program, Flag: name}
	_, all := p.find("--")
	if near, ok := similar.Closest(name, all); ok && strings.HasPrefix(name, "--") {
		fault.Suggestion = near
	}
	p.refuse("%w", fault)
}

func (p *argParser) short(word Word) {
	for i, letter := range word.Text[1:] {
		name := "-" + string(letter)
		found, _ := p.find(name)
		switch {
		case string(letter) == Unknown:
			p.Open = true
			return
		case len(found) != 1:
			p.unknownFlag(name)
			return
		case found[0].takesValue:
			attached := word.from(i + 2)
			hasValue := attached.Text != ""
			if strings.HasPrefix(attached.Text, "=") {
				attached = attached.from(1)
			}
			p.take(found[0], name, attached, hasValue)
			return
		}
		p.take(found[0], name, Word{}, false)
	}
}

func (p *argParser) take(o *option, name string, value Word, hasValue bool) {
	p.playbooksEnded = len(p.Playbooks) > 0
	if o.takesValue && !hasValue {
		// argparse takes a word with a space for a value, even if it starts with a dash.
		if len(p.rest) == 0 || isFlag(p.rest[0].Text) && !strings.Contains(p.rest[0].Text, " ") {
			p.refuse("%s needs a value", name)
			return
		}
		value = p.next()
	}
	if o.store != nil {
		o.store(&p.Args, value)
	}
	if least, isNumeric := numericOptions[o.names]; isNumeric && value.IsLiteral() {
		if n, err := strconv.Atoi(strings.TrimSpace(value.Text)); err != nil {
			p.refuse("%s needs a whole number", name)
		} else if n < least {
			p.refuse("%s must be at least %d", name, least)
		}
	}
}

// numericOptions gives the least value of each option that takes a whole number.
var numericOptions = map[string]int{"-f --forks": 1, "-T --timeout": math.MinInt}
