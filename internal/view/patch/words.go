package patch

import (
	"slices"
	"unicode"

	"acpbot/internal/sys/diff"
)

const (
	// maxCompared bounds, in bytes, a pair of lines whose words are compared.
	maxCompared = 2000
	// maxSkipped bounds the rows that are passed over in search of a row's partner.
	maxSkipped = 8
)

// Span is a range of a line's bytes.
type Span struct{ Start, End int }

// Partners gives for each row the index of the one that it replaces, or that replaces it, and -1 if there is none.
// Pairs never cross.
func Partners(rows []Row) []int {
	partners := slices.Repeat([]int{-1}, len(rows))
	var removed, added []int
	endChange := func() {
		pairUp(rows, removed, added, partners)
		removed, added = removed[:0], added[:0]
	}

	for i, row := range rows {
		switch row.Kind {
		case Removed:
			if len(added) > 0 {
				endChange()
			}
			removed = append(removed, i)
		case Added:
			added = append(added, i)
		case Same, Hunk:
			endChange()
		case Note:
		}
	}
	endChange()
	return partners
}

// pairUp gives each row of a change's shorter side the likest row of its longer side that leaves one for each of the rest.
func pairUp(rows []Row, fewer, more, partners []int) {
	if len(fewer) > len(more) {
		fewer, more = more, fewer
	}
	for n, i := range fewer {
		best, text := 0, rows[i].Text
		for skip := 1; skip <= min(len(more)-len(fewer[n:]), maxSkipped); skip++ {
			if sharedEnds(text, rows[more[skip]].Text) > sharedEnds(text, rows[more[best]].Text) {
				best = skip
			}
		}
		partners[i], partners[more[best]], more = more[best], i, more[best+1:]
	}
}

// sharedEnds counts the bytes that two lines have in common at their starts and their ends.
func sharedEnds(a, b string) int {
	start, end, shorter := 0, 0, min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start + end
}

// ChangedWords finds what differs between two lines. It finds nothing in lines that have little in common, where marks would be noise.
func ChangedWords(old, next string) (inOld, inNext []Span) {
	if old == "" || next == "" || len(old)+len(next) > maxCompared {
		return nil, nil
	}
	oldWords, oldStarts := splitWords(old)
	nextWords, nextStarts := splitWords(next)
	common := len(old)
	for _, change := range diff.Changes(oldWords, nextWords) {
		gone := Span{oldStarts[change.Start], oldStarts[change.End]}
		inOld, inNext = append(inOld, gone), append(inNext, Span{nextStarts[change.NewStart], nextStarts[change.NewEnd]})
		common -= gone.End - gone.Start
	}
	if common*3 < min(len(old), len(next)) {
		return nil, nil
	}
	return inOld, inNext
}

// splitWords makes each character that is in no word one by itself. starts ends with the line's length.
func splitWords(line string) (words []string, starts []int) {
	wasInWord := false
	for i, r := range line {
		inWord := r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
		if !inWord || !wasInWord {
			starts = append(starts, i)
		}
		wasInWord = inWord
	}
	starts = append(starts, len(line))
	for i := range len(starts) - 1 {
		words = append(words, line[starts[i]:starts[i+1]])
	}
	return words, starts
}
