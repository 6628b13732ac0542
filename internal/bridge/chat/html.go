package chat

import (
	"cmp"
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

// Everything that a user or an agent wrote reaches a message through one of these.

// Prose escapes words.
func Prose(text string) string { return html.EscapeString(view.Prose(text)) }

// Brief escapes about limit bytes of text, on one line.
func Brief(text string, limit int) string { return html.EscapeString(OneLine(text, limit)) }

// OneLine is Brief without the escaping, for a button or a toast.
func OneLine(text string, limit int) string {
	return model.Head(view.Prose(strings.Join(strings.Fields(model.Head(text, 4*limit)), " ")), limit)
}

// Bold is Brief for a name or a heading.
func Bold(text string) string { return "<b>" + Brief(text, 200) + "</b>" }

// Code shows a short command, path or name exactly.
func Code(text string) string {
	return "<code>" + html.EscapeString(model.Head(view.Line(text), 300)) + "</code>"
}

// Pre shows lines exactly: whatever would not be seen is spelled out.
func Pre(language, text string) string {
	text = html.EscapeString(view.Exact(strings.TrimSuffix(text, "\n")))
	if language == "" {
		return "<pre>" + text + "</pre>"
	}
	return `<pre><code class="language-` + language + `">` + text + "</code></pre>"
}

// Collapsed shows words behind a tap.
func Collapsed(text string) string {
	return "<blockquote expandable>" + Prose(strings.TrimSpace(text)) + "</blockquote>"
}

// MaxSentence is where Sentence cuts its text.
const MaxSentence = 1200

// Sentence escapes one of acpbot's own messages, in which `this` is something to type.
func Sentence(text string) string {
	const maxSpans = 8 // Telegram drops the formatting past about a hundred
	parts := strings.Split(Prose(model.Head(text, MaxSentence)), "`")
	if len(parts)%2 == 0 || len(parts) > 2*maxSpans+1 {
		return strings.Join(parts, "`")
	}
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return strings.Join(parts, "")
}

var tag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[^>]*>`) })

// Unformat turns HTML that was made here back into text.
func Unformat(text string) string { return html.UnescapeString(tag().ReplaceAllString(text, "")) }

// Size measures text as Telegram does: in code points, whatever their script.
func Size(text string) int { return utf8.RuneCountInString(text) }

// Time shows a moment in the reader's time zone. An older app or server shows it in this machine's, which it names.
func Time(moment time.Time) string {
	layout, format := "15:04 MST", "t"
	if time.Until(moment).Abs() > 12*time.Hour {
		layout, format = "Jan 2, "+layout, "dt"
	}
	return fmt.Sprintf(`<tg-time unix="%d" format="%s">%s</tg-time>`, moment.Unix(), format, moment.Local().Format(layout))
}

var timeTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`</?tg-time[^>]*>`) })

// WithoutLocalTimes is for a server that does not know the tag which Time writes.
func WithoutLocalTimes(text string) string { return timeTag().ReplaceAllString(text, "") }

// Lines joins those that are not empty.
func Lines(all ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(all), func(line string) bool { return line == "" }), "\n")
}

// Paragraphs is Lines with a blank line between them.
func Paragraphs(all ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(all), func(text string) bool { return text == "" }), "\n\n")
}

// JoinLines puts each item on a line, which none can break out of.
func JoinLines(items []string) string {
	escaped := make([]string, len(items))
	for i, item := range items {
		escaped[i] = view.Line(item)
	}
	return strings.Join(escaped, "\n")
}

// SafeName keeps a sender's file name readable, and harmless to a path, a shell and a tool that takes options.
func SafeName(name string) string {
	const maxStem, maxExtension = 80, 16
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || strings.ContainsRune("._-", r) {
			return r
		}
		return '_'
	}, name[strings.LastIndexAny(name, `/\`)+1:])
	name = strings.TrimLeft(name, ".-")
	extension := filepath.Ext(name)
	if len(extension) > maxExtension {
		extension = ""
	}
	return cmp.Or(strings.TrimSuffix(model.Head(strings.TrimSuffix(name, extension), maxStem), "…"), "file") + extension
}
