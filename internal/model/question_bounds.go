package model

import (
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"
)

// Bounds says what a field's Min and Max allow, such as "1 to 10" or "at most 20 characters". It is empty if there are none.
func (f Field) Bounds() string {
	unit := map[FieldType]string{FieldText: " characters", FieldMany: " of them"}[f.Type]
	number := func(n *float64) string { return strconv.FormatFloat(*n, 'f', -1, 64) }
	switch {
	case f.Min != nil && f.Max != nil:
		return fmt.Sprintf("%s to %s%s", number(f.Min), number(f.Max), unit)
	case f.Min != nil:
		return "at least " + number(f.Min) + unit
	case f.Max != nil:
		return "at most " + number(f.Max) + unit
	}
	return ""
}

func (f Field) checkBounds(values []string) error {
	if len(values) == 0 {
		return nil
	}

	size := float64(len(values))
	switch f.Type {
	case FieldNumber, FieldInteger:
		size, _ = strconv.ParseFloat(values[0], 64)
	case FieldText:
		size = float64(utf8.RuneCountInString(values[0]))
	default:
	}
	if f.Min != nil && size < *f.Min || f.Max != nil && size > *f.Max {
		return Errorf(CodeUsage, "that answer is out of bounds").Fix("it takes %s", f.Bounds())
	}

	// A pattern that only JavaScript can read is left to the agent.
	if matches, err := regexp.MatchString(f.Pattern, values[0]); err == nil && !matches {
		return Errorf(CodeUsage, "%q does not match the pattern %s", Head(values[0], 100), f.Pattern)
	}
	return nil
}
