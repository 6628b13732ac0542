package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"acpbot/internal/model"
)

// A search reads searchSlice bytes, counting blockCost for each block, and then lets the next key in.
const searchSlice = 256 << 10

// finder is a dialog that finds text in a transcript as it is typed, from the end backwards, and also in what is folded.
type finder struct {
	transcript *transcript
	input      textinput.Model
	// search is the one under way, if any.
	search *search
	note   string
}

// search goes from a line, which it leaves out, backwards for a step of -1 or forwards for 1.
type search struct {
	from position
	step int
}

func (t *transcript) find(e *env, _ model.Session) tea.Cmd {
	t.anchor, t.marked = nil, ""
	return e.dialogs.open(&finder{transcript: t, input: newInput("text from a prompt, a reply or a tool's output")})
}

func (f *finder) update(e *env, msg tea.Msg) tea.Cmd {
	t := f.transcript
	switch k := keyOf(msg); {
	case key.Matches(k, keyClose):
		t.marked, f.search = "", nil
		e.dialogs.close()
	case key.Matches(k, keyAccept, keyUp, keyListSearch):
		return f.begin(search{t.found, -1}, "none earlier")
	case key.Matches(k, keyDown):
		return f.begin(search{t.found, 1}, "none later")
	case turnsPage(k):
		t.scroll(scrollStep(k, t.height))
	default:
		f.input, _ = f.input.Update(msg)
		if text := strings.ToLower(f.input.Value()); text != t.marked {
			t.marked, t.found = text, position{block: len(t.blocks)}
			return f.begin(search{t.found, -1}, "not found")
		}
	}
	return nil
}

func (f *finder) begin(s search, ifNone string) tea.Cmd {
	f.search, f.note = &s, ""
	if f.transcript.marked == "" {
		f.search = nil
		return nil
	}
	return f.goOn(&s, ifNone)
}

func (f *finder) goOn(s *search, ifNone string) tea.Cmd {
	t := f.transcript
	if f.search != s {
		return nil
	}
	s.from.block = min(s.from.block, len(t.blocks)) // the oldest may have gone meanwhile
	for read := 0; read < searchSlice; {
		if s.from.block < 0 || s.from.block >= len(t.blocks) && s.step > 0 {
			f.search, f.note = nil, ifNone
			return nil
		}
		if s.from.block < len(t.blocks) {
			read += t.blocks[s.from.block].size()
			if line, found := s.among(t.matchingLines(s.from.block)); found {
				f.search = nil
				t.showFound(position{s.from.block, line})
				return nil
			}
		}
		s.from = position{s.from.block + s.step, -s.step << 30}
	}
	return later(func() tea.Cmd { return f.goOn(s, ifNone) })
}

// among picks the next of a block's matching lines.
func (s *search) among(lines []int) (line int, found bool) {
	if s.step < 0 {
		slices.Reverse(lines)
	}
	i := slices.IndexFunc(lines, func(line int) bool { return (line-s.from.line)*s.step > 0 })
	return at(lines, i), i >= 0
}

func (f *finder) view(width, _ int) []string {
	note := warning.Render(f.note)
	switch {
	case f.search != nil:
		note = faint.Render("searching…")
	case f.note == "":
		note = ""
	}
	return frame(accent, bold.Render("Find"), note, "", []string{viewInput(&f.input, width-frameWidth)}, width)
}

func (f *finder) hints() []key.Binding {
	return []key.Binding{group("earlier", " ", keyAccept, keyUp), hint(keyDown, "later"), hint(keyClose, "close")}
}

// matchingLines lists the lines of a block that hold the marked text, and opens it if the text is in what is folded.
// Where the layout has broken the text up, the block's last line stands for it.
func (t *transcript) matchingLines(i int) (lines []int) {
	b := t.blocks[i]
	holds := func(text string) bool { return strings.Contains(strings.ToLower(text), t.marked) }
	inOutput := b.Tool != nil && holds(b.Tool.Output)
	inPlan := slices.ContainsFunc(b.Plan, func(step model.PlanEntry) bool { return holds(step.Content) })
	inRest := b.Decision != nil && holds(b.Decision.Subject()) || b.Sent != nil && holds(b.Sent.Text) || b.Step != nil && holds(b.Step.Title)
	if !holds(b.Text) && !inOutput && !inPlan && !inRest {
		return nil
	}

	if inOutput || b.opens() && !slices.ContainsFunc(t.linesOf(i), func(line string) bool { return holds(ansi.Strip(line)) }) {
		b.toggled = !t.expanded
	}
	for n, line := range t.linesOf(i) {
		if holds(ansi.Strip(line)) {
			lines = append(lines, n)
		}
	}
	if lines == nil {
		return []int{max(0, len(t.linesOf(i))-1)}
	}
	return lines
}

func (t *transcript) showFound(p position) {
	t.found, t.following, t.top = p, false, t.move(p, -t.height/2)
}

// showMatchIn scrolls to the marked text in a block or just after it, since a long message has several. Failing that, it goes to the block.
func (t *transcript) showMatchIn(first int) {
	const near = 8
	for i := first; i < min(first+near, len(t.blocks)) && t.marked != ""; i++ {
		if lines := t.matchingLines(i); lines != nil {
			t.showFound(position{i, lines[0]})
			return
		}
	}
	t.showFound(position{block: first})
}

// markMatches shows a text, given in lower case, in reverse video wherever a styled line has it.
func markMatches(line, text string, current bool) string {
	if text == "" {
		return line
	}
	style := plain.Reverse(true)
	if current {
		style = warning.Reverse(true).Bold(true)
	}

	var ranges []lipgloss.Range
	pieces, column, width := strings.Split(strings.ToLower(ansi.Strip(line)), text), 0, ansi.StringWidth(text)
	for _, before := range pieces[:len(pieces)-1] {
		column += ansi.StringWidth(before) + width
		ranges = append(ranges, lipgloss.NewRange(column-width, column, style))
	}
	return lipgloss.StyleRanges(line, ranges...)
}
