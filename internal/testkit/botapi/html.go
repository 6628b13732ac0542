package botapi

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const maxEntities = 100

var (
	tagName    = regexp.MustCompile(`^[^\s>]*`)
	startTag   = regexp.MustCompile(`^<[\w-]+((?:\s+[\w-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[\w.-]+))?)*)\s*>`)
	attribute  = regexp.MustCompile(`([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([\w.-]+)))?`)
	endTag     = regexp.MustCompile(`^</([\w-]*)\s*>`)
	reference  = regexp.MustCompile(`^&(?:(lt|gt|amp|quot)|#([0-9]{1,7})|#x([0-9a-fA-F]{1,6}));`)
	timeFormat = regexp.MustCompile(`^(r|w?[dD]?[tT]?)$`)
	namedChars = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"'}
	// tagNeeds lists the supported tags, each with the attribute that it needs.
	tagNeeds = map[string]string{
		"b": "", "strong": "", "i": "", "em": "", "u": "", "ins": "", "s": "", "strike": "", "del": "",
		"code": "", "pre": "", "blockquote": "", "tg-spoiler": "", "a": "href", "span": "class", "tg-emoji": "emoji-id", "tg-time": "unix",
	}
)

// ParseHTML checks a message in Telegram's HTML, and returns the text that a reader sees. Beyond what
// Telegram refuses, it refuses what Telegram would show wrongly: a bare &, a link with a bad address,
// a tag inside code, code or a link inside a link, a quote inside anything, and over 100 entities.
func ParseHTML(html string) (plain string, err error) {
	if !utf8.ValidString(html) {
		return "", syntaxError("Text must be encoded in UTF-8")
	}
	p := htmlParser{source: html}
	for p.at < len(html) && err == nil {
		switch rest := html[p.at:]; {
		case strings.HasPrefix(rest, "</"):
			err = p.end(rest)
		case rest[0] == '<':
			err = p.start(rest)
		case rest[0] == '&':
			err = p.reference(rest)
		default:
			p.plain.WriteByte(rest[0])
			p.at++
		}
	}
	switch {
	case err != nil:
		return "", err
	case len(p.open) > 0:
		return "", syntaxError(fmt.Sprintf("Can't find end tag corresponding to start tag %q", p.open[len(p.open)-1]))
	case p.entities > maxEntities:
		return "", syntaxError(fmt.Sprintf("There are %d entities, and those over %d would be dropped", p.entities, maxEntities))
	}
	return p.plain.String(), nil
}

// syntaxError is in Telegram's words, capitals included.
type syntaxError string

func (e syntaxError) Error() string { return string(e) }

type htmlParser struct {
	source       string
	at, entities int
	open         []string
	plain        strings.Builder
}

func (p *htmlParser) fail(format string, args ...any) error {
	return syntaxError(fmt.Sprintf(format, args...) + " at byte offset " + strconv.Itoa(p.at))
}

func (p *htmlParser) start(rest string) error {
	name := strings.ToLower(tagName.FindString(rest[1:]))
	needed, supported := tagNeeds[name]
	if !supported {
		return p.fail("Unsupported start tag %q", name)
	}
	tag := startTag.FindStringSubmatch(rest)
	if tag == nil {
		return p.fail("Unclosed start tag")
	}
	var value string
	for _, pair := range attribute.FindAllStringSubmatch(tag[1], -1) {
		if pair[1] == needed {
			value = pair[2] + pair[3] + pair[4]
		}
		if name == "tg-time" && pair[1] == "format" && !timeFormat.MatchString(pair[2]+pair[3]+pair[4]) {
			return p.fail("Invalid date format")
		}
	}
	if needed != "" && value == "" || name == "span" && value != "tg-spoiler" || name == "a" && !validAddress(value) {
		return p.fail("Tag %q must have a valid %q", name, needed)
	}
	if !p.mayOpen(name) {
		return p.fail("Tag %q can't be inside %q", name, strings.Join(p.open, " "))
	}
	if !slices.Contains(p.open, "pre") { // the code inside only names its language
		p.entities++
	}
	p.open = append(p.open, name)
	p.at += len(tag[0])
	return nil
}

func (p *htmlParser) mayOpen(name string) bool {
	switch {
	case slices.Contains(p.open, "code"):
		return false
	case slices.Contains(p.open, "pre"):
		return name == "code"
	case slices.Contains(p.open, "a"):
		return !slices.Contains([]string{"a", "code", "pre", "blockquote"}, name)
	}
	return name != "blockquote" || len(p.open) == 0
}

func (p *htmlParser) end(rest string) error {
	tag := endTag.FindStringSubmatch(rest)
	if len(p.open) == 0 {
		return p.fail("Unexpected end tag")
	}
	if tag == nil {
		return p.fail("Unclosed end tag")
	}
	if innermost := p.open[len(p.open)-1]; tag[1] != "" && !strings.EqualFold(tag[1], innermost) {
		return syntaxError(fmt.Sprintf(`Unmatched end tag at byte offset %d, expected "</%s>", found "</%s>"`, p.at, innermost, tag[1]))
	}
	p.open = p.open[:len(p.open)-1]
	p.at += len(tag[0])
	return nil
}

func (p *htmlParser) reference(rest string) error {
	match := reference.FindStringSubmatch(rest)
	if match == nil {
		return p.fail("Unescaped & or unsupported HTML entity")
	}
	r := namedChars[match[1]]
	if code, err := strconv.ParseInt(match[2], 10, 32); err == nil {
		r = rune(code)
	} else if code, err := strconv.ParseInt(match[3], 16, 32); err == nil {
		r = rune(code)
	}
	if r == 0 || !utf8.ValidRune(r) {
		return p.fail("Invalid character reference")
	}
	p.plain.WriteRune(r)
	p.at += len(match[0])
	return nil
}

// validAddress is false for a host with no dot, such as localhost, to which Telegram makes no link.
func validAddress(address string) bool {
	u, err := url.Parse(address)
	if err != nil || strings.ContainsAny(address, " \n") {
		return false
	}
	return u.Scheme == "tg" || (u.Scheme == "http" || u.Scheme == "https") && strings.ContainsAny(u.Hostname(), ".:")
}
