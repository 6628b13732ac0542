package tui

import (
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/view/patch"
)

// comments are those on one session's changes that have not been sent. Each has its lines with it, so it outlasts their diff.
type comments struct{ list []patch.Comment }

type commentsBySession map[string]*comments

func (all commentsBySession) of(s model.Session) *comments {
	if all[s.Name] == nil {
		all[s.Name] = &comments{}
	}
	return all[s.Name]
}

func (all commentsBySession) count() (count int) {
	for _, cs := range all {
		count += len(cs.list)
	}
	return count
}

func (cs *comments) index(path string, last patch.Row) int {
	return slices.IndexFunc(cs.list, func(c patch.Comment) bool {
		end := c.Rows[len(c.Rows)-1]
		return end.Number() == last.Number() && (end.New == 0) == (last.New == 0) && end.Text == last.Text && c.Path == path
	})
}

// endingAt is the comment whose last line is a row, or nil.
func (cs *comments) endingAt(path string, row patch.Row) *patch.Comment {
	if i := cs.index(path, row); i >= 0 {
		return &cs.list[i]
	}
	return nil
}

func (cs *comments) areOn(path string) bool {
	return slices.ContainsFunc(cs.list, func(c patch.Comment) bool { return c.Path == path })
}

// put adds a comment, in place of one that ends on the same line. One with no text only takes that away.
func (cs *comments) put(comment patch.Comment) {
	switch i := cs.index(comment.Path, comment.Rows[len(comment.Rows)-1]); {
	case i >= 0 && comment.Text == "":
		cs.list = slices.Delete(cs.list, i, i+1)
	case i >= 0:
		cs.list[i] = comment
	case comment.Text != "":
		cs.list = append(cs.list, comment)
	}
}

func (cs *comments) pickToDelete(e *env) tea.Cmd {
	if len(cs.list) == 0 {
		return e.notices.tell("There are no comments.")
	}
	options := make([]model.Option, len(cs.list))
	for i, comment := range cs.list {
		options[i] = model.Option{Value: strconv.Itoa(i), Label: comment.Place(), Description: comment.Text}
	}
	return e.dialogs.pick(picker{title: "Delete a comment", options: options, choose: func(value string) tea.Cmd {
		i := indexOfOption(options, value)
		cs.list = slices.Delete(cs.list, i, min(i+1, len(cs.list)))
		return nil
	}})
}
