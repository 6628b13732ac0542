package shellwords

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// IsComplete reports whether a script is whole, with no quote, bracket or here-document left open.
func IsComplete(script string) bool {
	_, err := syntax.NewParser().Parse(NewReader(script), "")
	return err == nil
}

// Subshell returns a line that runs a complete script in a shell of its own, and has no effect on the lines around it.
func Subshell(script string) string {
	if strings.ContainsAny(script, "#\\\n\r") || strings.Contains(script, "<<") { // these could take in the closing bracket
		return Join([]string{"bash", "-c", script})
	}
	return "( " + script + " )"
}

// Unquote returns the text of one quoted word, of any length, if no expansion can change it.
func Unquote(word string) (string, bool) {
	var text strings.Builder
	var quote byte
	for i := 0; i < len(word); i++ {
		switch c := word[i]; {
		case c == quote && quote != 0:
			quote = 0
		case quote == '\'':
			text.WriteByte(c)
		case c == '\\' && i+1 < len(word) && (quote == 0 || strings.IndexByte("$`\"\\", word[i+1]) >= 0):
			i++
			text.WriteByte(word[i])
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == '$' || c == '`' || quote == 0 && strings.IndexByte(" \t\n|&;<>()*?[{~#", c) >= 0:
			return "", false
		default:
			text.WriteByte(c)
		}
	}
	return text.String(), quote == 0 && word != ""
}
