package diag

import (
	"cmp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

var (
	yamlKey = memo.Regexp(`^[\s-]*["']?([^\s"':={]+)["']?[ \t]*:(?:[ \t]+|$)(?:[&!]\S*[ \t]*)*`)
	// innerKey is the key of a key=value word or of an entry in braces, or a command's option.
	innerKey = memo.Regexp(`^(?:["']?([A-Za-z_][\w.-]*)(?:[ \t]*=|["']?:(?:\s|$)|":)|` +
		`(--[a-z][a-z-]*|-[a-zA-Z])(?:[\s=]|$))`)
	header       = memo.Regexp(`^\s*\[[^\]="',{]*(\]|$)`)
	hostWord     = memo.Regexp(`^[\w.:\[\]-]+[ \t]+\S`)
	nameAndValue = memo.Regexp(`^(\w+_\w+\s|[a-z]+\s+\S+\s*$)`)
	// safeWord is never a secret: a boolean, an operator, one of Ansible's commands, or the name of a YAML file.
	safeWord = memo.Regexp(`^(?i:true|false|yes|no|null|ansible(-[a-z]+)?|[\w./-]+\.ya?ml|[|>][+-]?|-+|[:?+]=)$`)

	// The values of these keys are names.
	nameKeys = strings.Fields(`hosts children groups delegate_to name role roles plugin inventory vars_files
		import_playbook import_tasks include_tasks include_vars -i --inventory -l --limit`)
	// The values of these keys are Jinja without braces.
	conditionKeys = strings.Fields(`when that until failed_when changed_when`)
)

// SuppressionComment matches the start of a comment that suppresses findings: its marker, its verb and its rules.
var SuppressionComment = memo.Regexp(
	`(\{#[-+]?|#+|;)[ \t]*invcheck:[ \t]*(ignore[\w-]*)(?:[ \t]*\[([^\]\r\n]*)\])?`)

const punctuation = " \t\"'[]{},"

// HiddenInQuote returns, in order, the parts of a line that a quotation must mask. Any value may be a secret, so it
// keeps only keys, Jinja code, suppressions and the name at fault, which is shown if it is within the span at.
// line must start where a line of its file does.
func HiddenInQuote(line, at source.Span, name string) []Range {
	q := quoter{text: line.Text(), context: contextOf(line)}
	q.shown = make([]bool, len(q.text))
	fault := Range{max(0, at.Start-line.Start), min(len(q.text), at.End-line.Start)}
	named := q.find(name, fault)

	from, key := q.showStart(fault)
	expressions, holdsNames := q.expressions(from, key), key == "hosts" || key == "delegate_to"
	for _, e := range expressions {
		key = q.showWords(Range{from, e.Start}, key, named)
		q.set(e, true)
		from = e.End
	}
	q.showWords(Range{from, len(q.text)}, key, named)
	for _, at := range SuppressionComment().FindAllStringIndex(q.text, -1) {
		q.set(Range{at[0], at[1]}, true)
	}

	secrets := q.secrets()
	for _, r := range secrets {
		q.set(r, false)
	}
	for _, e := range expressions {
		holdsFault := named.overlaps(e)
		if holdsFault { // It is code, even under a secret's name.
			q.set(e, true)
		}
		words := identifier().FindAllString(q.text[e.Start:e.End], -1)
		showsLiterals := holdsNames && !slices.ContainsFunc(words, IsSecretKey)
		for _, r := range literalsIn(q.text, e) {
			if literal := q.text[r.Start:r.End]; !showsLiterals || Mask(literal) != literal {
				q.set(r, false)
			}
		}
		if holdsFault && Mask(name) == name {
			q.set(named, true)
		}
	}
	return q.hidden()
}

func (r Range) overlaps(other Range) bool {
	return max(r.Start, other.Start) < min(r.End, other.End)
}

// quoter decides for each byte of a line whether it is shown.
type quoter struct {
	text  string
	shown []bool
	context
}

// context is what the lines above say about a line.
type context struct {
	// parent is the nearest YAML key that encloses the line.
	parent string
	// inSecret is set under a key with a secret's name, and inScalar inside a text of several lines.
	inSecret, inScalar bool
	// inTag is set if a Jinja tag is open where the line starts.
	inTag bool
}

func contextOf(line source.Span) (c context) {
	above := line.File.Text[max(0, line.Start-maxTextLength):line.Start]
	if tags := expressionsIn(above, 0, false); tags != nil {
		c.inTag = tags[len(tags)-1].End == len(above) && tagEnd().MatchString(line.File.Text[line.Start:min(
			len(line.File.Text), line.Start+maxTextLength)])
	}
	depth := indentOf(line.Text())
	for n := line.From().Line - 1; n > 0 && depth > 0; n-- {
		text := line.File.Line(n).Text()
		indent := indentOf(text)
		if indent >= depth || indent == len(text) || text[indent] == '#' {
			continue
		}
		depth, text = indent, bounded(text)
		if key := yamlKey().FindStringSubmatch(text); key != nil {
			value := text[len(key[0]):]
			c.parent = cmp.Or(c.parent, key[1])
			if IsSecretKey(key[1]) {
				c.inSecret, c.inScalar = true, c.inScalar || value != "" && value[0] != '#'
			}
		}
	}
	return c
}

// indentOf counts the dashes of list items too, since YAML does.
func indentOf(text string) int {
	rest := strings.TrimLeft(text, " \t")
	for strings.HasPrefix(rest, "- ") {
		rest = strings.TrimLeft(rest[1:], " ")
	}
	return len(text) - len(rest)
}

func (q *quoter) set(r Range, isShown bool) {
	for i := r.Start; i < r.End; i++ {
		q.shown[i] = isShown
	}
}

// find returns the part of fault that matches name or a part of it, or an empty range.
func (q *quoter) find(name string, fault Range) Range {
	if name == "" || fault.Start >= fault.End {
		return Range{}
	}
	text := q.text[fault.Start:fault.End]
	if i := strings.Index(text, name); i >= 0 {
		return Range{fault.Start + i, fault.Start + i + len(name)}
	}
	if strings.Contains(name, strings.Trim(text, `"'`)) {
		return fault
	}
	return Range{}
}

// showStart shows the YAML key, section header or host that starts the line.
// It returns where that ends, and the key to which the rest belongs.
func (q *quoter) showStart(fault Range) (end int, key string) {
	end, key = indentOf(q.text), q.parent
	if match := yamlKey().FindStringSubmatch(q.text); match != nil && !q.inTag {
		end, key = len(match[0]), match[1]
	} else if at := header().FindStringIndex(q.text); at != nil && key == "" {
		end = at[1]
	} else if hostWord().MatchString(q.text) && !tagStart().MatchString(q.text) && !innerKey().MatchString(q.text) {
		// A line that is wrong as a whole may be the rest of a secret, unless it starts with a variable's name.
		first := strings.Fields(q.text)[0]
		if fault.Start > 0 || nameAndValue().MatchString(q.text) || IsSecretKey(first) {
			end = len(first)
		}
	}
	q.set(Range{0, end}, true)
	return end, key
}

// expressions returns the Jinja code in the line from an offset on.
func (q *quoter) expressions(from int, key string) []Range {
	if !slices.Contains(conditionKeys, key) || tagStart().MatchString(q.text[from:]) {
		return expressionsIn(q.text, from, q.inTag)
	}
	code, _, _ := strings.Cut(q.text[from:], " #")
	if code = strings.TrimRight(code, " \t"); len(code) > 1 && strings.Contains(`"'`, code[:1]) {
		if inner, isQuoted := strings.CutSuffix(code[1:], code[:1]); isQuoted && !q.inScalar &&
			!strings.Contains(strings.NewReplacer(`''`, "", `\"`, "").Replace(inner), code[:1]) {
			from, code = from+1, inner
		}
	}
	return []Range{{from, from + len(code)}}
}

// showWords shows the punctuation, the keys and the names in a part of the line that is not Jinja.
// key is the key to which its first word belongs. The result is that of its last word.
func (q *quoter) showWords(part Range, key string, named Range) string {
	for i := part.Start; i < part.End; {
		rest := q.text[i:part.End]
		if length, name := q.keyAt(i, rest); length > 0 {
			q.set(Range{i, i + length}, true)
			i, key = i+length, name
			continue
		}
		if strings.IndexByte(punctuation, rest[0]) >= 0 {
			q.shown[i] = true
			if i++; rest[0] != '"' && rest[0] != '\'' || i < 2 || q.text[i-2] != '=' {
				continue
			}
			// A quoted value is one word, whatever it contains.
			value, _, _ := strings.Cut(rest[1:], rest[:1])
			q.showWord(Range{i, i + len(value)}, key, named)
			i += len(value)
			continue
		}
		if rest[0] == '#' && (i == 0 || q.text[i-1] == ' ' || q.text[i-1] == '\t') {
			q.shown[i] = true
			i, key = i+1, ""
			continue
		}
		word := Range{i, i + strings.IndexAny(rest+" ", punctuation)}
		q.showWord(word, key, named)
		if i = word.End; strings.HasPrefix(key, "-") { // An option takes one word.
			key = ""
		}
	}
	return key
}

func (q *quoter) showWord(word Range, key string, named Range) {
	text := q.text[word.Start:word.End]
	name, _, isAssignment := strings.Cut(text, "=")
	switch {
	case safeWord().MatchString(text):
		q.set(word, true)
	case !slices.Contains(nameKeys, key) && !word.overlaps(named):
	case isAssignment:
		q.set(Range{word.Start, word.Start + len(name) + 1}, true)
		q.set(Range{max(word.Start, named.Start), min(word.End, named.End)}, true)
	default:
		q.set(word, true)
	}
}

// keyAt returns the length, with its separator, and the name of the key that rest starts with. rest is at offset i.
func (q *quoter) keyAt(i int, rest string) (length int, name string) {
	if i > 0 && strings.IndexByte(punctuation+"#", q.text[i-1]) < 0 {
		return 0, ""
	}
	match := innerKey().FindStringSubmatch(rest)
	if match == nil {
		return 0, ""
	}
	before, after := strings.TrimRight(q.text[:i], " \t"), rest[len(match[0]):]
	switch {
	case match[2] != "":
		return len(match[0]), match[2]
	case strings.HasSuffix(match[0], "="):
		if strings.Trim(after, "=") == "" && match[1] != strings.ToLower(match[1]) { // The padding of base64.
			return 0, ""
		}
	case !strings.HasSuffix(before, "{") && (!strings.HasSuffix(before, ",") || !strings.Contains(before, "{")):
		return 0, ""
	}
	return len(match[0]), match[1]
}

// secrets returns the parts of the line that look like secrets, or that are under a secret's name.
func (q *quoter) secrets() []Range {
	found := secretsIn(q.text)
	start := indentOf(q.text)
	if key := yamlKey().FindString(q.text); key != "" && !q.inScalar {
		start = len(key)
	}
	if q.inSecret {
		found = append(found, Range{start, len(q.text)})
	}
	return found
}

// hidden returns the ranges that are not shown. Those with only punctuation between them become one.
func (q *quoter) hidden() []Range {
	var ranges []Range
	for i, isShown := range q.shown {
		last := len(ranges) - 1
		switch {
		case isShown:
		case last >= 0 && strings.Trim(q.text[ranges[last].End:i], punctuation) == "":
			ranges[last].End = i + 1
		default:
			ranges = append(ranges, Range{i, i + 1})
		}
	}
	return ranges
}
