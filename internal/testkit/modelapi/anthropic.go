package modelapi

import (
	"encoding/json"
	"net/http"
)

type anthropicRequest struct {
	Model  string `json:"model"`
	Stream bool   `json:"stream"`
	Tools  []struct {
		Name   string `json:"name"`
		Schema schema `json:"input_schema"`
	} `json:"tools"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
}

type anthropicMessage struct {
	ID         string           `json:"id"`
	Type       string           `json:"type"`
	Role       string           `json:"role"`
	Model      string           `json:"model"`
	Content    []anthropicBlock `json:"content"`
	StopReason string           `json:"stop_reason,omitempty"`
	Usage      anthropicUsage   `json:"usage"`
}

type anthropicBlock struct {
	Type  string          `json:"type"`
	Text  *string         `json:"text,omitempty"`
	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
}

type anthropicUsage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

type anthropicEvent struct {
	Type    string           `json:"type"`
	Index   int              `json:"index"`
	Message anthropicMessage `json:"message,omitzero"`
	Block   anthropicBlock   `json:"content_block,omitzero"`
	Delta   anthropicDelta   `json:"delta,omitzero"`
	Usage   anthropicUsage   `json:"usage,omitzero"`
}

type anthropicDelta struct {
	Type       string `json:"type,omitempty"`
	Text       string `json:"text,omitempty"`
	JSON       string `json:"partial_json,omitempty"`
	StopReason string `json:"stop_reason,omitempty"`
}

func (r *anthropicRequest) conversation() (c conversation) {
	for _, t := range r.Tools {
		c.tools = append(c.tools, tool{t.Name, t.Schema})
	}
	for _, message := range r.Messages {
		for _, b := range message.Content {
			if b.Type == "tool_result" {
				c.toolSaid(b.Content.String())
			} else if message.Role == "user" {
				c.userSaid(b.Text)
			}
		}
	}
	return c
}

func (r *anthropicRequest) answer(w http.ResponseWriter, with reply) {
	message := anthropicMessage{
		ID: newID("msg"), Type: "message", Role: "assistant", Model: r.Model,
		Content: []anthropicBlock{}, Usage: anthropicUsage{tokensIn, tokensOut},
	}
	opening, stop := anthropicBlock{Type: "text", Text: new("")}, "end_turn"
	whole, delta := anthropicBlock{Type: "text", Text: &with.text}, anthropicDelta{Type: "text_delta", Text: with.text}
	if with.tool != "" {
		opening, stop = anthropicBlock{Type: "tool_use", ID: newID("toolu"), Name: with.tool, Input: json.RawMessage("{}")}, "tool_use"
		whole, delta = opening, anthropicDelta{Type: "input_json_delta", JSON: string(with.arguments)}
		whole.Input = with.arguments
	}
	if !r.Stream {
		message.Content, message.StopReason = []anthropicBlock{whole}, stop
		sendJSON(w, message)
		return
	}

	events, index := []anthropicEvent{{Type: "message_start", Message: message}}, 0
	addBlock := func(opening anthropicBlock, delta anthropicDelta) {
		events = append(events,
			anthropicEvent{Type: "content_block_start", Index: index, Block: opening},
			anthropicEvent{Type: "content_block_delta", Index: index, Delta: delta},
			anthropicEvent{Type: "content_block_stop", Index: index})
		index++
	}
	if with.preamble != "" {
		addBlock(anthropicBlock{Type: "text", Text: new("")}, anthropicDelta{Type: "text_delta", Text: with.preamble})
	}
	addBlock(opening, delta)
	events = append(events,
		anthropicEvent{Type: "message_delta", Delta: anthropicDelta{StopReason: stop}, Usage: message.Usage},
		anthropicEvent{Type: "message_stop"})
	for _, event := range events {
		sendEvent(w, event.Type, encode(event))
	}
}
