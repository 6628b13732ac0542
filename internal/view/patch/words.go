package patch

import (
	"unicode"

	"acpbot/internal/sys/diff"
)

// maxCompared bounds, in bytes, a pair of lines whose words are compared.
const maxCompared = 2000

// Span is a range of a line's bytes.
type Span struct{ Start, End int }

// Partners gives for each row the index of the one that it replaces, or that replaces it, and -1 if there is none.
func Partners(rows []Row) []int {
	partners := make([]int, len(rows))
	var removed []int
	for i, row := range rows {
		partners[i] = -1
		switch {
		case row.Kind == Removed && i > 0 && rows[i-1].Kind == Added:
			removed = []int{i}
		case row.Kind == Removed:
			removed = append(removed, i)
		case row.Kind == Added && len(removed) > 0:
			partners[i], partners[removed[0]], removed = removed[0], i, removed[1:]
		case row.Kind != Note:
			removed = nil
		}
	}
	return partners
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
