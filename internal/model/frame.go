package model

import (
	"fmt"
	"strings"
	"unicode"
)

const frameOpening = " This is not from the user.\n[begin "

// Inert makes an agent's words fit to be part of a prompt. Claude and Grok read any file
// that a prompt mentions as @PATH, without asking, and a leading slash is a command.
func Inert(text string) string {
	var inert strings.Builder
	before := ' '
	for i, r := range strings.TrimSpace(text) {
		inWord := before <= unicode.MaxASCII && (unicode.IsLetter(before) || unicode.IsDigit(before))
		if r == '@' && !inWord && before != '\\' || r == '/' && i == 0 {
			inert.WriteByte('\\')
		}
		inert.WriteRune(r)
		before = r
	}
	return inert.String()
}

// Framed marks an agent's words as its own. They cannot start the prompt, and cannot end the frame, whose mark is random.
func Framed(intro, text string) string {
	text = strings.ReplaceAll(Inert(text), "acpbot_context>", "acpbot_context&gt;")
	return fmt.Sprintf("%s%s%s]\n%s\n[end %[3]s]", intro, frameOpening, ShortID(), text)
}

// Unframed returns the words in a prompt that is made of frames, without what is there only for the model.
func Unframed(prompt string) string {
	var words []string
	for {
		_, opened, found := strings.Cut(prompt, frameOpening)
		if !found {
			return strings.TrimSpace(strings.Join(append(words, prompt), "\n\n"))
		}
		mark, inside, _ := strings.Cut(opened, "]\n")
		inside, prompt, _ = strings.Cut(inside, "\n[end "+mark+"]")
		words = append(words, inside)
	}
}
