package cmdutil

import (
	"fmt"
	"os"

	"golang.org/x/term"

	"acpbot/internal/model"
	"acpbot/internal/view"
	"acpbot/internal/view/termtext"
)

// IsTerminal reports whether a file is a terminal.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func styleFor(file *os.File) termtext.Style {
	width, _, _ := term.GetSize(int(file.Fd()))
	return termtext.Style{Width: max(width, 0), Colour: IsTerminal(file) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Print writes a result: value with --json, and text without.
func (f *Factory) Print(value any, text string) error {
	if f.JSON {
		return termtext.JSON(f.Out, value)
	}
	_, err := f.Out.WriteString(text)
	return err
}

// Printf is Print for one line, which it makes safe for a terminal.
func (f *Factory) Printf(value any, format string, args ...any) error {
	return f.Print(value, view.Line(fmt.Sprintf(format, args...))+"\n")
}

// Note tells the user something that is not the command's result.
func (f *Factory) Note(format string, args ...any) {
	fmt.Fprintln(f.Err, view.Prose(fmt.Sprintf(format, args...)))
}

// Explain is Note for what --json output makes needless.
func (f *Factory) Explain(format string, args ...any) {
	if !f.JSON {
		f.Note(format, args...)
	}
}

// PrintError shows an error with its fix.
func (f *Factory) PrintError(err error) {
	failure := model.AsError(err)
	failure.Hint = hint(failure)
	fmt.Fprint(f.Err, f.ErrStyle.Error(failure))
}
