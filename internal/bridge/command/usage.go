package command

import (
	"context"
	"fmt"
	"time"

	"acpbot/internal/api"
	"acpbot/internal/bridge/chat"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// usageCommand says what a session has used, or in the lobby what all have in the last week.
func usageCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	const days, maxRows = 7, 7
	query, heading := api.UsageQuery{Session: r.Session}, "This session"
	if r.Session == "" {
		query.Since, heading = time.Now().AddDate(0, 0, 1-days), fmt.Sprintf("The last %d days", days)
	}
	rows, err := r.env.Fleet.Sessions().Usage(ctx, query)
	if len(rows) == 0 {
		return chat.Say("Nothing has been used yet."), err
	}

	report := view.UsageOf(rows)
	text := usageSection(heading, report.Total)
	if len(report.Days) > 1 {
		text = chat.Paragraphs(text, usageSection("By day", report.Days[max(0, len(report.Days)-maxRows):]))
	}
	if r.Session == "" {
		text = chat.Paragraphs(text, usageSection("The sessions that used most", report.Sessions[:min(len(report.Sessions), maxRows)]))
	}
	return chat.Screen{HTML: text}, nil
}

func usageSection(heading string, rows []model.UsageRow) string {
	lines := []string{chat.Bold(heading)}
	for _, row := range rows {
		line := view.Counted(int(row.Turns), "turn")
		if row.Tokens != (model.Tokens{}) {
			line += fmt.Sprintf(" · %d tokens in, %d cached, %d out", row.Input, row.Cached, row.Output)
		}
		if cost := view.Cost(model.Usage{Cost: row.Cost, Currency: row.Currency}); cost != "" {
			line = cost + " · " + line
		}
		if name := row.Day + row.Session; name != "" {
			line = name + ": " + line
		}
		lines = append(lines, chat.Brief(line, 200))
	}
	return chat.Lines(lines...)
}
