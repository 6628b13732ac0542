package modelapi

import (
	"net/http"
	"time"
)

type chatRequest struct {
	Model  string `json:"model"`
	Stream bool   `json:"stream"`
	Tools  []struct {
		Function struct {
			Name   string `json:"name"`
			Schema schema `json:"parameters"`
		} `json:"function"`
	} `json:"tools"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
}

type chatCompletion struct {
	ID      string       `json:"id"`
	Object  string       `json:"object"`
	Created int64        `json:"created"`
	Model   string       `json:"model"`
	Choices []chatChoice `json:"choices"`
	Usage   chatUsage    `json:"usage"`
}

type chatChoice struct {
	Index        int          `json:"index"`
	Message      *chatMessage `json:"message,omitempty"`
	Delta        *chatMessage `json:"delta,omitempty"`
	FinishReason string       `json:"finish_reason"`
}

type chatMessage struct {
	Role    string     `json:"role"`
	Content string     `json:"content,omitempty"`
	Calls   []chatCall `json:"tool_calls,omitempty"`
}

type chatCall struct {
	Index    int          `json:"index"`
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
}

type chatFunction struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type chatUsage struct {
	Input  int `json:"prompt_tokens"`
	Output int `json:"completion_tokens"`
	Total  int `json:"total_tokens"`
}

func (r *chatRequest) conversation() (c conversation) {
	for _, t := range r.Tools {
		c.tools = append(c.tools, tool{t.Function.Name, t.Function.Schema})
	}
	for _, message := range r.Messages {
		switch message.Role {
		case "tool":
			c.toolSaid(message.Content.String())
		case "user":
			for _, b := range message.Content {
				c.userSaid(b.Text)
			}
		}
	}
	return c
}

func (r *chatRequest) answer(w http.ResponseWriter, with reply) {
	message, finish := &chatMessage{Role: "assistant", Content: with.text}, "stop"
	if with.tool != "" {
		finish = "tool_calls"
		message.Calls = []chatCall{{ID: newID("call"), Type: "function", Function: chatFunction{with.tool, string(with.arguments)}}}
	}
	completion := chatCompletion{
		ID: newID("chatcmpl"), Created: time.Now().Unix(), Model: r.Model, Usage: chatUsage{tokensIn, tokensOut, tokensIn + tokensOut},
	}
	if !r.Stream {
		completion.Object, completion.Choices = "chat.completion", []chatChoice{{Message: message, FinishReason: finish}}
		sendJSON(w, completion)
		return
	}
	completion.Object, completion.Choices = "chat.completion.chunk", []chatChoice{{Delta: message, FinishReason: finish}}
	sendEvent(w, "", encode(completion))
	sendEvent(w, "", []byte("[DONE]"))
}
