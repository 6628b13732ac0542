package botapi

import "encoding/json"

// These are the Bot API's objects, written out here so that the fake shares no mistake with the client library.

type wireReply struct {
	OK          bool      `json:"ok"`
	Result      any       `json:"result,omitempty"`
	Code        int       `json:"error_code,omitempty"`
	Description string    `json:"description,omitempty"`
	Parameters  wireRetry `json:"parameters,omitzero"`
}

type wireRetry struct {
	After int `json:"retry_after"`
}

type wireUser struct {
	ID         int64  `json:"id"`
	IsBot      bool   `json:"is_bot"`
	FirstName  string `json:"first_name"`
	Username   string `json:"username,omitempty"`
	Topics     bool   `json:"has_topics_enabled,omitempty"`
	UserTopics bool   `json:"allows_users_to_create_topics,omitempty"`
}

type wireChat struct {
	ID   int64  `json:"id"`
	Type string `json:"type"`
}

type wireMessage struct {
	ID           int          `json:"message_id"`
	Thread       int          `json:"message_thread_id,omitempty"`
	IsTopic      bool         `json:"is_topic_message,omitempty"`
	From         wireUser     `json:"from,omitzero"`
	Chat         wireChat     `json:"chat"`
	Date         int64        `json:"date"`
	EditDate     int64        `json:"edit_date,omitempty"`
	ReplyTo      *wireMessage `json:"reply_to_message,omitempty"`
	Text         string       `json:"text,omitempty"`
	Entities     []wireEntity `json:"entities,omitempty"`
	Caption      string       `json:"caption,omitempty"`
	Album        string       `json:"media_group_id,omitempty"`
	Photo        []wireFile   `json:"photo,omitempty"`
	Document     *wireFile    `json:"document,omitempty"`
	Voice        *wireFile    `json:"voice,omitempty"`
	Markup       *wireMarkup  `json:"reply_markup,omitempty"`
	TopicCreated *wireTopic   `json:"forum_topic_created,omitempty"`
	TopicEdited  *wireTopic   `json:"forum_topic_edited,omitempty"`

	extra string
}

// MarshalJSON adds the extra fields.
func (m wireMessage) MarshalJSON() ([]byte, error) {
	type plain wireMessage
	encoded, err := json.Marshal(plain(m))
	if err != nil || m.extra == "" {
		return encoded, err
	}
	return append(encoded[:len(encoded)-1], ","+m.extra+"}"...), nil
}

type wireEntity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
}

type wireFile struct {
	ID       string `json:"file_id"`
	UniqueID string `json:"file_unique_id"`
	Size     int64  `json:"file_size,omitempty"`
	Name     string `json:"file_name,omitempty"`
	MIME     string `json:"mime_type,omitempty"`
	Path     string `json:"file_path,omitempty"`
	Width    int    `json:"width,omitempty"`
	Height   int    `json:"height,omitempty"`
	Duration int    `json:"duration,omitempty"`
}

type wireMarkup struct {
	Keyboard    [][]wireButton `json:"inline_keyboard"`
	ForceReply  bool           `json:"force_reply,omitempty"`
	Placeholder string         `json:"input_field_placeholder,omitempty"`
}

type wireButton struct {
	Text  string   `json:"text"`
	Data  string   `json:"callback_data,omitempty"`
	URL   string   `json:"url,omitempty"`
	Style string   `json:"style,omitempty"`
	Copy  wireCopy `json:"copy_text,omitzero"`
}

type wireCopy struct {
	Text string `json:"text"`
}

type wireReplyTo struct {
	Message  int  `json:"message_id"`
	Optional bool `json:"allow_sending_without_reply"`
}

type wireTopic struct {
	Thread   int    `json:"message_thread_id,omitempty"`
	Name     string `json:"name"`
	Color    int    `json:"icon_color"`
	Implicit bool   `json:"is_name_implicit,omitempty"`
}

type wireCallback struct {
	ID       string      `json:"id"`
	From     wireUser    `json:"from"`
	Message  wireMessage `json:"message"`
	Instance string      `json:"chat_instance"`
	Data     string      `json:"data"`
}

type wireReaction struct {
	Chat    wireChat   `json:"chat"`
	Message int        `json:"message_id"`
	User    wireUser   `json:"user"`
	Date    int64      `json:"date"`
	Old     []Reaction `json:"old_reaction"`
	New     []Reaction `json:"new_reaction"`
}

type wireStop struct {
	Chat   wireChat `json:"chat"`
	Thread int      `json:"message_thread_id,omitempty"`
	Draft  string   `json:"draft_id"`
}
