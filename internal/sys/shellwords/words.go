// Package shellwords turns a shell line into its words and back, without running it.
package shellwords

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// maxComparable bounds the lines that are parsed to be compared; longer ones must match to the letter.
const maxComparable = 16 << 10

var plainWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`)
})

// Join writes an argument list as a line that a shell would split back into it.
func Join(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		special := i == 0 && (strings.Contains(word, "=") || syntax.IsKeyword(word))
		words[i] = word
		if special || !plainWord().MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Split returns the words of a line that is one plain command, with nothing for a shell to expand or redirect.
func Split(line string) ([]string, bool) {
	// The parser drops a CR that a shell keeps.
	if len(line) > maxComparable || MisreadsComment(line) || strings.Contains(line, "\r") {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil, false
	}

	statement := file.Stmts[0]
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 || len(statement.Redirs) > 0 || statement.Background || statement.Negated {
		return nil, false
	}

	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i], ok = Literal(word)
		if !ok {
			return nil, false
		}
	}
	return words, true
}

// Literal returns a word's text if no expansion can change it.
func Literal(word *syntax.Word) (string, bool) {
	var text strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if !Unescape(&text, part.Value, "*?[{~", "") {
				return "", false
			}
		case *syntax.SglQuoted:
			if part.Dollar {
				return "", false
			}
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				lit, ok := inner.(*syntax.Lit)
				if !ok || part.Dollar {
					return "", false
				}
				Unescape(&text, lit.Value, "", "$`\"\\")
			}
		default:
			return "", false
		}
	}
	return text.String(), true
}

// Unescape appends source less its backslashes, which quote only the bytes in
// escapable, or any byte if that is empty. It fails at an unquoted byte of special.
func Unescape(text *strings.Builder, source, special, escapable string) bool {
	for i := 0; i < len(source); i++ {
		if source[i] == '\\' && i+1 < len(source) && (escapable == "" || strings.IndexByte(escapable, source[i+1]) >= 0) {
			i++
		} else if strings.IndexByte(special, source[i]) >= 0 {
			return false
		}
		text.WriteByte(source[i])
	}
	return true
}

// Same reports whether two lines are one command, written as an argument list, a line or `sh -c`.
func Same(a, b string) bool { return a == b || canonical(a) == canonical(b) }

func canonical(line string) string {
	words, ok := Split(line)
	switch {
	case !ok:
		return strings.Trim(line, " \t\n")
	case len(words) == 3 && IsSystemShell(words[0]) && (words[1] == "-c" || words[1] == "-lc"):
		return canonical(words[2])
	}
	return Join(words)
}

// IsSystemShell is false for a program that merely has a shell's name, such as ./sh.
func IsSystemShell(program string) bool {
	return Installed(program) && slices.Contains([]string{"sh", "bash", "dash", "zsh"}, ProgramName(program))
}
