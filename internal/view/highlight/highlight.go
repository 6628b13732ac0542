// Package highlight finds the comments, strings, numbers and keywords in lines of code.
//
// It is one scanner and a table of languages, in place of a library of grammars. Those cost every command
// a millisecond or more at start, and their backtracking can stall a screen on an agent's text. This takes linear time.
package highlight

import (
	"strings"
	"unicode/utf8"
)

// Class is the part that a piece of code plays.
type Class uint8

// The classes. Plain is what no Token covers.
const (
	Plain Class = iota
	Comment
	String
	Constant
	Keyword
	// Name is a function that is called or defined, a tag, or a key of a config file.
	Name
)

// SGR is the parameter of a terminal's escape sequence that shows a class, in the terminal's own palette.
// Red and green are left for what a diff removes and adds.
func (c Class) SGR() string {
	return [...]string{Plain: "", Comment: "2", String: "33", Constant: "36", Keyword: "35", Name: "34"}[c]
}

// Token gives a class to a range of a line's bytes.
type Token struct {
	Start, End int
	Class      Class
}

// Scanner reads the lines of one text, in order. A copy goes on from the same place, and the zero value finds nothing.
type Scanner struct {
	language *language
	// open is the comment or string that the last line ended in.
	open *enclosure
}

// Line returns the tokens of the next line, in order.
func (s *Scanner) Line(line string) (tokens []Token) {
	if s.language == nil {
		return nil
	}
	for at := 0; at < len(line); {
		length, class := s.next(line, at)
		if class != Plain {
			tokens = append(tokens, Token{at, at + length, class})
		}
		at += length
	}
	return tokens
}

// next measures the piece of a line that begins at a byte.
func (s *Scanner) next(line string, at int) (length int, class Class) {
	rest := line[at:]
	if s.open != nil {
		return s.readEnclosed(s.open, rest, 0)
	}
	if isWordByte(rest[0]) {
		return s.language.readWord(line, at)
	}

	afterWord := at > 0 && isWordByte(line[at-1])
	afterSpace := at == 0 || line[at-1] == ' ' || line[at-1] == '\t'
	for i := range s.language.enclosures {
		e := &s.language.enclosures[i]
		if strings.HasPrefix(rest, e.begin) && (afterSpace || !e.needsSpace) && (!afterWord || !e.notInWord) {
			return s.readEnclosed(e, rest, len(e.begin))
		}
	}
	return 1, Plain
}

// readEnclosed measures text up to the end of a comment or string, which it looks for from a byte on.
func (s *Scanner) readEnclosed(e *enclosure, text string, from int) (length int, class Class) {
	s.open = nil
	for i := from; e.end != "" && i < len(text); i++ {
		switch {
		case e.longest > 0 && i > e.longest:
			return from, Plain
		case e.escapes && text[i] == '\\':
			i++
		case strings.HasPrefix(text[i:], e.end):
			length = i + len(e.end)
			if s.language.keys && e.class == String && strings.HasPrefix(text[length:], ":") {
				return length, Name
			}
			return length, e.class
		}
	}

	if e.longest > 0 {
		return from, Plain
	}
	if e.spansLines {
		s.open = e
	}
	return len(text), e.class
}

func (l *language) readWord(line string, at int) (length int, class Class) {
	end, isNumber := at, '0' <= line[at] && line[at] <= '9'
	for end < len(line) && (isWordByte(line[end]) || line[end] == '.' && isNumber || line[end] == '-' && (l.keys || l.tags)) {
		end++
	}
	word, before, after := line[at:end], line[:at], line[end:]
	if l.ignoresCase {
		word = strings.ToLower(word)
	}

	switch {
	case l.keys && beginsValue(after) && strings.TrimRight(before, " \t-") == "":
		class = Name
	case l.tags && (strings.HasSuffix(before, "<") || strings.HasSuffix(before, "</")):
		class = Name
	case isNumber:
		class = Constant
	case l.words[word] != Plain && !strings.HasSuffix(before, "."):
		class = l.words[word]
	case strings.HasPrefix(after, "(") && !l.tags:
		class = Name
	}
	return end - at, class
}

func beginsValue(text string) bool {
	text = strings.TrimLeft(text, " ")
	return strings.HasPrefix(text, ":") || strings.HasPrefix(text, "=")
}

func isWordByte(b byte) bool {
	return b == '_' || b >= utf8.RuneSelf || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// Paint returns the next line with a terminal's escape sequences around its tokens.
func (s *Scanner) Paint(line string) string {
	var out strings.Builder
	done := 0
	for _, token := range s.Line(line) {
		out.WriteString(line[done:token.Start] + "\x1b[" + token.Class.SGR() + "m" + line[token.Start:token.End] + "\x1b[m")
		done = token.End
	}
	return out.String() + line[done:]
}
